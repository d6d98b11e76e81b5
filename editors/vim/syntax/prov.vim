if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,-,192-255
syntax cluster provExpression contains=provComment,provConstant,provKeyword,provNumber,provOperator
syntax cluster provExpression add=provRoot,provFunction,provString,provHeredoc,provBrackets
syntax cluster provTemplate contains=provInterpolation,provDirective,provDoubled

syntax match provOperator '[-+*/%<>!?:=]\|&&\|||\|\.\.\.'
syntax match provNumber '\%(\<\|-\@1<=\)\d\+\%(\.\d\+\)\=\%([eE][+-]\=\d\+\)\='
syntax keyword provConstant true false null
syntax match provKeyword '\.\@1<!\<\%(for\|in\|if\)\>'
syntax match provRoot '\.\@1<!\<\%(var\|local\|module\|data\|path\|terraform\|count\|each\|self\)\ze\.'
syntax match provFunction '\<\h\k*\%(::\h\k*\)*\ze('
syntax match provArgument '^\s*\zs\h\k*\ze\s*=[=>]\@!'
syntax match provBlock '^\s*\zs\h\k*\ze\%(\s\+\%("[^"]*"\|\h\k*\)\)*\s*{'

syntax keyword provTodo TODO FIXME contained
syntax match provComment '\%(#\|//\).*' contains=provTodo,@Spell
syntax region provComment start='/\*' end='\*/' contains=provTodo,@Spell

syntax region provString start='"' end='"' end='$' contains=provEscape,@provTemplate
syntax region provHeredoc matchgroup=provHeredocMarker start='<<-\=\z(\h\k*\)$' end='^\s*\z1\s*$'
      \ contains=@provTemplate
syntax match provEscape '\\\%([nrt"\\]\|u\x\{4}\|U\x\{8}\)' contained

" Inside brackets, > and } do not end an interpolation.
syntax region provBrackets start='(' end=')' contained contains=@provExpression
syntax region provBrackets start='\[' end='\]' contained contains=@provExpression
syntax region provBrackets start='{' end='}' contained contains=@provExpression
syntax region provInterpolation matchgroup=provDelimiter start='\${\~\=' end='\~\=}' contained
      \ contains=@provExpression
syntax region provInterpolation matchgroup=provDelimiter start='\$<' end='>' end='$' contained
      \ contains=@provExpression
syntax region provDirective matchgroup=provDelimiter start='%{\~\=' end='\~\=}' contained
      \ contains=@provExpression,provDirectiveWord
syntax keyword provDirectiveWord else endif endfor contained
syntax match provDoubled '\$\$[{<]\|%%{' contained

" A heredoc can be of any length.
syntax sync fromstart

highlight default link provArgument Identifier
highlight default link provBlock Structure
highlight default link provComment Comment
highlight default link provConstant Constant
highlight default link provDelimiter Special
highlight default link provDirectiveWord Keyword
highlight default link provDoubled SpecialChar
highlight default link provEscape SpecialChar
highlight default link provFunction Function
highlight default link provHeredoc String
highlight default link provHeredocMarker Special
highlight default link provKeyword Keyword
highlight default link provNumber Number
highlight default link provOperator Operator
highlight default link provRoot PreProc
highlight default link provString String
highlight default link provTodo Todo

let b:current_syntax = 'prov'
