# The commands that install and package.

install_component() {
  cmake --install "$build" --prefix "$1" --component "$2" >/dev/null
}

check_prefix() {
  if ! mkdir -p -- "$prefix" 2>/dev/null || [[ ! -w $prefix ]]; then
    fail "cannot write to $prefix; choose another --prefix, such as ~/.local"
  fi
  $as_clang || return 0
  [[ $route != plugin ]] || fail "--as-clang needs a clang, and --plugin builds none"
  local tool link
  for tool in clang clang++ opt; do
    link=$prefix/bin/$tool
    [[ ! -e $link && ! -L $link || $(readlink "$link") == "$tool-ppprofiler" ]] ||
      fail "--as-clang would replace $link; remove it, or choose another --prefix"
  done
}

# The compiler knows which levels there are.
check_level() {
  local clang=("$build/bin/clang")
  [[ $route != plugin ]] || clang=("$llvm/bin/clang" "--config=$build/lib/ppprofiler.cfg")
  [[ -z $level ]] ||
    "${clang[@]}" -mllvm "-ppprofiler-level=$level" -fsyntax-only -x c /dev/null 2>/dev/null ||
    fail "'$level' is not a level; docs/compiling.md lists them"
}

install_level() {
  local home=$prefix/lib/ppprofiler
  cp "$build/lib/ppprofiler/level.cfg" "$home/lib/ppprofiler/"
  [[ -n $level ]] || return 0
  echo "-Xclang=-mllvm -Xclang=-ppprofiler-default-level=$level" >>"$home/lib/ppprofiler/level.cfg"
  # ccache reads no configuration file, and tells compilers apart by their times.
  touch -c "$home/bin/clang"
}

command_install() {
  check_prefix
  build_toolchain
  check_level
  local component tool
  if [[ $route == source ]]; then
    for component in clang clang-resource-headers opt llvm-headers PPProfiler PPProfilerToolchain; do
      install_component "$prefix/lib/ppprofiler" "$component"
    done
  else
    install_component "$prefix" PPProfilerToolchain
  fi
  install_component "$prefix" PPProfilerEntryPoints
  install_level
  if $as_clang; then
    for tool in clang clang++ opt; do
      ln -sf "$tool-ppprofiler" "$prefix/bin/$tool"
    done
  fi

  if [[ $route == plugin ]]; then
    say "Installed. Compile with: $llvm/bin/clang --config=$prefix/lib/ppprofiler/lib/ppprofiler.cfg"
  else
    say "Installed. Compile with: CC=$prefix/bin/clang-ppprofiler CXX=$prefix/bin/clang++-ppprofiler"
  fi
}

command_package() {
  local generators=TGZ
  if uses_apt; then
    require_packages dpkg-dev file
    generators='DEB;TGZ'
  fi
  build_toolchain
  cpack --config "$build/CPackConfig.cmake" -G "$generators" -B "$build/packages"
  rm -rf "$build/packages/_CPack_Packages"
}
