[(body) (object) (tuple) (for) (arguments) (parentheses)] @indent

(body "}" @outdent)
(object "}" @outdent)
(tuple "]" @outdent)
(for ["]" "}"] @outdent)
(arguments ")" @outdent)
(parentheses ")" @outdent)
