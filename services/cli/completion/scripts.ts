/** Each script only hands the words to `ohmcp __complete`, so none goes stale as commands change. */
export const SCRIPTS = {
  bash: `_ohmcp() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <(ohmcp __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _ohmcp ohmcp`,

  zsh: `#compdef ohmcp
_ohmcp() {
  local -a found
  found=(\${(f)"$(ohmcp __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _ohmcp ohmcp`,

  fish: `function __ohmcp_complete
  set -l current (commandline -ct)
  ohmcp __complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'
  or __fish_complete_path "$current"
end
complete -c ohmcp -f -a '(__ohmcp_complete)'`,
};
