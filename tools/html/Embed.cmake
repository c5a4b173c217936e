# Joins the page, its styles and its scripts into PageTemplate.inc, the
# characters of a C array.

# Appends a module to `script`, after those that it imports. The modules become
# one, so a name at the top of one must not be at the top of another.
function(ppprofiler_append_module file)
  if(file IN_LIST modules)
    return()
  endif()
  list(APPEND modules "${file}")
  file(READ "${directory}/script/${file}" text)
  string(REGEX MATCHALL "from \"\\./[a-z]+\\.js" imports "${text}")
  foreach(import IN LISTS imports)
    cmake_path(GET import FILENAME imported)
    ppprofiler_append_module("${imported}")
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  set(script "${script}${text}" PARENT_SCOPE)
  set(modules "${modules}" PARENT_SCOPE)
endfunction()

function(ppprofiler_embed_page output)
  set(directory "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(READ "${directory}/page.html" page)
  set(styles page.css tables.css)
  foreach(file IN LISTS styles)
    file(READ "${directory}/${file}" style)
    string(REPLACE "<link rel=\"stylesheet\" href=\"${file}\" />"
      "<style>\n${style}</style>" page "${page}")
  endforeach()

  set(script "")
  set(modules "")
  ppprofiler_append_module(page.js)
  string(REPLACE [[<script type="module" src="script/page.js">]]
    "<script type=\"module\">\n${script}" page "${page}")

  list(TRANSFORM modules PREPEND "script/")
  set(parts page.html ${styles} ${modules})
  list(TRANSFORM parts PREPEND "${directory}/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
  string(HEX "${page}" digits)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
  file(CONFIGURE OUTPUT "${output}" CONTENT "${characters} 0\n" @ONLY)
endfunction()
