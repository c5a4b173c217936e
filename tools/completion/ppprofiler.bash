# Completion for ppprofiler in bash, and in zsh after bashcompinit. Commands,
# options and their values come from --help, so they are never out of date.

# Prints "--format=" and "--expand", or with an option's name, its values.
_ppprofiler_words() {
  "$1" "$2" --help 2>/dev/null | awk -v wanted="${3-}" '
    $1 ~ /^-/ { option = $1; sub(/=.*/, "=", option); if (!wanted) print option }
    $1 ~ /^=/ && option == wanted "=" { print substr($1, 2) }'
}

_ppprofiler_functions() {
  "$1" export --format=folded --metric=calls --short 2>/dev/null |
    sed 's/ [0-9]*$//; s/.*;//; s/[(<[ ].*//; s/.*:://' | grep -x '[[:alnum:]_]\+' | sort -u
}

_ppprofiler() {
  local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]-} option='' words=''
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  # The shell makes a word of the equals sign.
  if [[ $word == = ]]; then
    option=$previous word=''
  elif [[ $previous == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help | awk '$2 == "-" && $1 !~ /^-/ { print $1 }')"
  elif [[ $option == --function || $option == --focus || $option == --hide ]]; then
    words=$(_ppprofiler_functions "$program")
  elif [[ -n $option ]]; then
    words=$(_ppprofiler_words "$program" "$command" "$option")
  elif [[ $word == -* ]]; then
    words=$(_ppprofiler_words "$program" "$command")
  fi

  # With no candidate, the shell completes the names of files.
  COMPREPLY=()
  local candidate
  while read -r candidate; do
    COMPREPLY+=("$candidate")
  done < <(compgen -W "$words" -- "$word")
  if [[ ${COMPREPLY[0]-} == *= ]]; then
    compopt -o nospace 2>/dev/null
  fi
  return 0
}

complete -o default -F _ppprofiler ppprofiler
