// The syntax of .prov files: HCL, and $<expr>. src/scanner.c reads what depends on its place.

const PRECEDENCE = { conditional: 1, unary: 8, access: 9 };
// From the loosest to the tightest, between `conditional` and `unary`.
const OPERATORS = [["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["+", "-"], ["*", "/", "%"]];

const separated = (rule, separator) => seq(rule, repeat(seq(separator, rule)));
const statements = ($) => seq(repeat(seq($._statement, $._newline)), optional($._statement));
const directive = (...content) => seq(choice("%{", "%{~"), ...content, choice("}", "~}"));

// A directive holds the same parts as the string around it, so each kind of string has its own rules.
function templateRules(kind, text) {
  const parts = ($) => repeat($[`_${kind}_part`]);
  return {
    [`_${kind}_part`]: ($) =>
      choice(
        text($),
        $.escaped_opener,
        $.interpolation,
        alias($[`${kind}_if`], $.template_if),
        alias($[`${kind}_for`], $.template_for),
      ),
    [`${kind}_if`]: ($) => seq($.if_directive, parts($), optional(seq($.else_directive, parts($))), $.endif_directive),
    [`${kind}_for`]: ($) => seq($.for_directive, parts($), $.endfor_directive),
  };
}

module.exports = grammar({
  name: "prov",
  word: ($) => $.identifier,
  // A newline is white space wherever `_newline` cannot stand.
  extras: ($) => [/\s/, $.comment],
  externals: ($) => [
    $._newline,
    $._angle_end,
    $._quoted_text,
    $._heredoc_text,
    $.heredoc_start,
    $.heredoc_end,
    $._never,
  ],

  rules: {
    file: ($) => statements($),
    _statement: ($) => choice($.argument, $.block),
    argument: ($) => seq(field("name", $.identifier), "=", field("value", $._expression)),
    block: ($) =>
      seq(field("type", $.identifier), repeat(field("label", choice($.identifier, $.string))), field("body", $.body)),
    body: ($) => seq("{", statements($), "}"),

    _expression: ($) =>
      choice(
        $.number,
        $.boolean,
        $.null,
        $.name,
        $.string,
        $.heredoc,
        $.parentheses,
        $.call,
        $.tuple,
        $.object,
        $.for,
        $.attribute,
        $.index,
        $.splat,
        $.unary,
        $.binary,
        $.conditional,
      ),

    number: () => /[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?/,
    boolean: () => choice("true", "false"),
    null: () => "null",
    name: ($) => $.identifier,
    parentheses: ($) => seq("(", $._expression, ")"),

    call: ($) => seq(field("function", $.function_name), field("arguments", $.arguments)),
    function_name: ($) => separated($.identifier, "::"),
    arguments: ($) => seq("(", optional(seq(separated($._expression, ","), optional(choice(",", "...")))), ")"),

    tuple: ($) => seq("[", optional(seq(separated($._expression, ","), optional(","))), "]"),
    object: ($) => seq("{", repeat(seq($.item, choice(",", $._newline))), optional($.item), "}"),
    item: ($) => seq(field("key", $._expression), choice("=", ":"), field("value", $._expression)),

    for: ($) =>
      choice(
        seq("[", $._loop, ":", field("value", $._expression), optional($._filter), "]"),
        seq(
          "{",
          $._loop,
          ":",
          field("key", $._expression),
          "=>",
          field("value", $._expression),
          optional("..."),
          optional($._filter),
          "}",
        ),
      ),
    _loop: ($) =>
      seq(
        "for",
        field("variable", $.identifier),
        optional(seq(",", field("variable", $.identifier))),
        "in",
        field("collection", $._expression),
      ),
    _filter: ($) => seq("if", field("condition", $._expression)),

    // The steps after a splat are taken of the splat here, though they apply to each element.
    attribute: ($) => prec(PRECEDENCE.access, seq(field("object", $._expression), ".", field("name", $.identifier))),
    index: ($) =>
      prec(
        PRECEDENCE.access,
        seq(
          field("collection", $._expression),
          choice(seq("[", field("key", $._expression), "]"), seq(".", field("key", $.number))),
        ),
      ),
    splat: ($) => prec(PRECEDENCE.access, seq(field("source", $._expression), choice(seq("[", "*", "]"), seq(".", "*")))),

    unary: ($) => prec(PRECEDENCE.unary, seq(field("operator", choice("!", "-")), $._expression)),
    binary: ($) =>
      choice(
        ...OPERATORS.flatMap((operators, level) =>
          operators.map((operator) =>
            prec.left(
              PRECEDENCE.conditional + 1 + level,
              seq(field("left", $._expression), field("operator", operator), field("right", $._expression)),
            ),
          ),
        ),
      ),
    conditional: ($) =>
      prec.right(
        PRECEDENCE.conditional,
        seq(field("condition", $._expression), "?", field("then", $._expression), ":", field("else", $._expression)),
      ),

    string: ($) => seq('"', repeat($._quoted_part), '"'),
    heredoc: ($) => seq($.heredoc_start, repeat($._heredoc_part), $.heredoc_end),
    ...templateRules("quoted", ($) => choice($._quoted_text, $.escape)),
    ...templateRules("heredoc", ($) => $._heredoc_text),

    escape: () => /\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[^\r\n])/,
    escaped_opener: () => choice("$${", "%%{", "$$<"),
    interpolation: ($) =>
      choice(
        seq(choice("${", "${~"), $._expression, choice("}", "~}")),
        seq("$<", $._expression, alias($._angle_end, ">")),
      ),
    if_directive: ($) => directive("if", field("condition", $._expression)),
    else_directive: () => directive("else"),
    endif_directive: () => directive("endif"),
    for_directive: ($) => directive($._loop),
    endfor_directive: () => directive("endfor"),

    identifier: () => /[\p{ID_Start}_][\p{ID_Continue}-]*/,
    comment: () => token(choice(/(#|\/\/)[^\r\n]*/, /\/\*([^*]|\*+[^*/])*\*+\//)),
  },
});
