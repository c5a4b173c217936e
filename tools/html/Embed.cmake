# Joins the page, its style and its scripts into PageTemplate.inc, the
# characters of a C array.
function(ppprofiler_embed_page output)
  set(directory "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(parts page.html page.css format.js model.js flame.js tables.js page.js)
  list(TRANSFORM parts PREPEND "${directory}/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
  list(POP_FRONT parts page_file style_file)
  file(READ "${page_file}" page)
  file(READ "${style_file}" style)

  # The scripts are modules, which become one: each name is exported once.
  set(script "")
  foreach(part IN LISTS parts)
    file(READ "${part}" text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(APPEND script "${text}")
  endforeach()

  string(REPLACE [[<link rel="stylesheet" href="page.css" />]]
    "<style>\n${style}</style>" page "${page}")
  string(REPLACE [[<script type="module" src="page.js">]]
    "<script type=\"module\">\n${script}" page "${page}")
  string(HEX "${page}" digits)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
  file(CONFIGURE OUTPUT "${output}" CONTENT "${characters} 0\n" @ONLY)
endfunction()
