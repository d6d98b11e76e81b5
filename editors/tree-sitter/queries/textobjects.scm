(comment) @comment.inside
(comment)+ @comment.around

(block body: (body) @class.inside) @class.around
(call arguments: (arguments) @function.inside) @function.around
(arguments (_) @parameter.inside @parameter.around)

(argument value: (_) @entry.inside) @entry.around
(item value: (_) @entry.inside) @entry.around
(tuple (_) @entry.around)
