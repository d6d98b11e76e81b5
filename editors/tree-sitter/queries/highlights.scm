; Where two patterns match one node, the later wins.

(comment) @comment
(number) @constant.numeric
(boolean) @constant.builtin.boolean
(null) @constant.builtin
(name) @variable

[(string) (heredoc)] @string
[(escape) (escaped_opener)] @constant.character.escape
[(heredoc_start) (heredoc_end)] @label

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," "." ":" "::"] @punctuation.delimiter
["=" "=>" "..." "?" "!" "||" "&&" "==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%"] @operator
(conditional ":" @operator)
["if" "else" "endif"] @keyword.control.conditional
["for" "in" "endfor"] @keyword.control.repeat

; Not punctuation, which many themes would leave in the colour of the string.
["${" "${~" "$<" "%{" "%{~" "~}"] @keyword.directive
(interpolation ["}" ">"] @keyword.directive)
(if_directive "}" @keyword.directive)
(else_directive "}" @keyword.directive)
(endif_directive "}" @keyword.directive)
(for_directive "}" @keyword.directive)
(endfor_directive "}" @keyword.directive)

(block type: (identifier) @keyword)
(block label: (identifier) @string)
(argument name: (identifier) @variable.other.member)
(item key: (name) @variable.other.member)
(attribute name: (identifier) @variable.other.member)
(_ variable: (identifier) @variable.parameter)
(function_name) @function

((attribute object: (name) @variable.builtin)
  (#any-of? @variable.builtin
    "var" "local" "module" "data" "each" "count" "self" "path" "terraform" "item" "ensure"))

((argument name: (identifier) @_name value: (name) @type.builtin)
  (#eq? @_name "type"))
