#compdef hatviz
# Completion of hatviz for zsh. 'hatviz completion zsh' prints it, with the program's tables filled in.

# _hatviz_offer WORD...: /files and /folders stand for those.
_hatviz_offer() {
  local -a choices=(${@:#/*}) ways expl
  (($#choices)) && ways+=('values:value:compadd -M "m:{a-zA-Z}={A-Za-z}" -a choices')
  ((${@[(I)/files]})) && ways+=('files:file:_files')
  ((${@[(I)/folders]})) && ways+=('directories:folder:_files -/')
  (($#ways)) && _alternative $ways
}

_hatviz() {
  local -A examples=(@EXAMPLES@)
  local -A operands=(@OPERANDS@)
  local -a summaries=(@SUMMARIES@)
  local -a subcommands=(@COMMANDS@)
  local -a flags
  local subcommand example word owner curcontext=$curcontext state state_descr line
  local -A opt_args

  for word in $words[2,CURRENT-1] $words[CURRENT+1,-1]; do
    [[ -n ${(M)subcommands:#$word:*} ]] && : ${subcommand:=$word}
    : ${example:=$examples[$word]}
  done
  for owner in common ${example:-@DEFAULT@}; do
    case $owner in@FLAGS@
    esac
  done

  _arguments -C -S $flags '*: :->operand' && return
  [[ $state == operand ]] || return 1
  if [[ -n $subcommand$example ]]; then
    _hatviz_offer ${=operands[${subcommand:-$example}]}
  else
    _alternative 'examples:example:{_describe example summaries}' \
      'commands:command:{_describe command subcommands}' ${PREFIX:+'files:file:_files'}
  fi
}

# From a folder in fpath this file is the function's body, and otherwise it has been sourced.
if [[ $funcstack[1] == _hatviz ]]; then _hatviz "$@"; else compdef _hatviz hatviz; fi
