# shellcheck shell=bash disable=SC2190
# Completion of hatviz for bash. 'hatviz completion bash' prints it, with the program's tables filled in.

# _hatviz_offer TYPED WORD...: /files and /folders stand for those.
_hatviz_offer() {
  local typed=$1 word
  for word in "${@:2}"; do
    if [[ $word == /* ]]; then
      compopt -o filenames 2>/dev/null
      [[ $word == /files ]] && word='file' || word=directory
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -A "$word" -- "$typed")
    elif [[ ${word,,} == "${typed,,}"* ]]; then
      COMPREPLY+=("$word")
    fi
  done
}

_hatviz() {
  local commands='@COMMANDS@'
  local -A examples=(@EXAMPLES@)
  local -A operands=(@OPERANDS@)
  local -A flags=(@FLAGS@)
  local -A values=(@VALUES@)
  local typed=${2-} command='' example='' flag='' offer i word

  # Bash makes three words of --name=value. The example may also come after the cursor.
  for ((i = 1; i < ${#COMP_WORDS[@]}; i++)); do
    word=${COMP_WORDS[i]}
    [[ -n $word && $i != "$COMP_CWORD" && ${COMP_WORDS[i - 1]} != = ]] || continue
    [[ " $commands " != *" $word "* ]] || command=${command:-$word}
    example=${example:-${examples[$word]-}}
  done
  local owner=${example:-@DEFAULT@}
  for i in "$COMP_CWORD" $((COMP_CWORD - 1)); do
    if ((i > 0)) && [[ ${COMP_WORDS[i]-} == = ]]; then flag=${COMP_WORDS[i - 1]}; fi
  done
  word=${flag:-${COMP_WORDS[COMP_CWORD - 1]}}

  if [[ -n ${values[$owner$word]+set}${values[common$word]+set} ]]; then
    offer=${values[$owner$word]-${values[common$word]}}
  elif [[ -n $flag ]]; then
    offer='true false'
  elif [[ $typed == -* ]]; then
    offer="${flags[common]} ${flags[$owner]}"
  elif [[ -n $command$example ]]; then
    offer=${operands[${command:-$example}]}
  else
    for word in "${!examples[@]}"; do
      if [[ ${examples[$word]} == "$word" ]]; then commands+=" $word"; fi
    done
    offer="$commands${typed:+ /files}"
  fi
  COMPREPLY=()
  local IFS=$' \t\n'
  # shellcheck disable=SC2086
  _hatviz_offer "$typed" $offer
}

complete -F _hatviz hatviz
