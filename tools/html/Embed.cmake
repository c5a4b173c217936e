# Joins the page, its styles and its scripts into PageTemplate.inc, the
# characters of a C array.

function(ppprofiler_embed_page output)
  set(directory "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(READ "${directory}/page.html" page)
  set(styles page.css tables.css)
  foreach(file IN LISTS styles)
    file(READ "${directory}/${file}" style)
    string(REPLACE "<link rel=\"stylesheet\" href=\"${file}\" />"
      "<style>\n${style}</style>" page "${page}")
  endforeach()

  # The modules go in as they are, and the page gives them to the browser by name.
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${directory}" "${directory}/script/*.js")
  set(elements "")
  foreach(file IN LISTS modules)
    file(READ "${directory}/${file}" text)
    if(text MATCHES "</script|<!--")
      message(FATAL_ERROR "${file} holds '${CMAKE_MATCH_0}', which would end its element")
    endif()
    string(APPEND elements "<script type=\"text/plain\" data-module=\"${file}\">${text}</script>\n")
  endforeach()
  string(REPLACE "<!-- MODULES -->" "${elements}" page "${page}")

  set(parts page.html ${styles} ${modules})
  list(TRANSFORM parts PREPEND "${directory}/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
  string(HEX "${page}" digits)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
  file(CONFIGURE OUTPUT "${output}" CONTENT "${characters} 0\n" @ONLY)
endfunction()
