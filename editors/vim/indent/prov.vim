if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal autoindent indentexpr=ProvIndent(v:lnum) indentkeys=0},0],0),!^F,o,O
let b:undo_indent = 'setlocal autoindent< indentexpr< indentkeys<'

function! ProvIndent(line) abort
  let groups = map(synstack(a:line, 1), 'synIDattr(v:val, "name")')
  if index(groups, 'provHeredoc') >= 0
    return -1
  endif
  let previous = prevnonblank(a:line - 1)
  " After a heredoc, go by the line that started it.
  while previous > 1 && synIDattr(get(synstack(previous, 1), -1), 'name') =~# '^provHeredoc'
    let previous -= 1
  endwhile
  let opens = getline(previous) =~# '[[{(]\s*\%(#.*\|//.*\)\=$'
  let closes = getline(a:line) =~# '^\s*[]})]'
  return max([0, indent(previous) + (opens - closes) * shiftwidth()])
endfunction
