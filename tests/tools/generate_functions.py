"""Random calls of every function, with awkward arguments, for compare-expressions.

Some reach the differences that docs/differences.md lists, so a long run reports a few.
"""

import json
from collections.abc import Callable
from random import Random

Maker = Callable[[Random], str]


def quote(text: str) -> str:
    """Write text as a string literal."""
    escaped = "".join(
        c if c.isprintable() and c not in '"\\' else json.dumps(c)[1:-1] if c in '"\\\n\r\t' else f"\\U{ord(c):08x}"
        for c in text
    )
    return '"' + escaped.replace("${", "$${").replace("%{", "%%{") + '"'


def pick(*choices: str | Maker) -> Maker:
    def make(rng: Random) -> str:
        choice = rng.choice(choices)
        return choice if isinstance(choice, str) else choice(rng)

    return make


def words(text: str) -> Maker:
    return pick(*text.split())


def chain(*parts: str | Maker) -> Maker:
    return lambda rng: "".join(pick(part)(rng) for part in parts)


def many(part: Maker, most: int, least: int = 0, between: str = "") -> Maker:
    return lambda rng: between.join(part(rng) for _ in range(rng.randint(least, most)))


def maybe(part: str | Maker) -> Maker:
    return pick("", part)


def quoted(text: Maker) -> Maker:
    return lambda rng: quote(text(rng))


def damaged(text: Maker, debris: str) -> Maker:
    """One time in four, drop a character or put one in."""

    def make(rng: Random) -> str:
        result = text(rng)
        if rng.random() < 0.25:
            at = rng.randint(0, len(result))
            result = result[:at] + rng.choice(["", *debris]) + result[at + rng.randint(0, 1) :]
        return result

    return make


# Values

CHARACTER = pick(
    *"aabbAZ019 \t\n\r-_.,/'\"\\$%<&~+:#",
    *"éßİıǆǅſKΣςᾀა東\x00\x0b\x1b\x7f\x85\xa0\u0301\u200b\u2028\u3000\ufeff\ufffd🚀",
    "\r\n", "🇳🇴", "👩\u200d👩\u200d👧", "각", "क्षि",
)  # fmt: skip
STRING = pick(quoted(many(CHARACTER, 2)), quoted(many(CHARACTER, 9)))
NAME = words('"a" "b" "c" "a" "b" "" "1" "true" "é" "B" "10"')
SMALL = words("0 0 1 1 2 2 3 4 -1 -2 -3 7")
NUMBER = pick(
    SMALL,
    words("0.5 -0.5 1.5 2.5 0.1 1.1 -7.25 10 255 100000 999999.5 1000000 123456789 0.0001234"),
    words("1e-5 1e21 1e-30 1e400 9223372036854775807 -9223372036854775808 18446744073709551616"),
    words('(1/3) (-2/3) (1/0) (-1/0) -0 pow(2,0.5) length("abc") "12" "1e2" 3.14159 1234.5678'),
)
PRIMITIVE = pick(NAME, NAME, SMALL, SMALL, words("true false null 1.5"))


def tuple_of(item: Maker) -> Maker:
    return chain("[", many(item, 3, between=", "), "]")


def object_of(item: Maker) -> Maker:
    return chain("{", many(chain(NAME, " = ", item), 3, between=", "), "}")


def sequence_of(item: Maker) -> Maker:
    plain = tuple_of(awkward(item))
    return pick(plain, plain, chain("tolist(", plain, ")"), chain("toset(", plain, ")"))


def mapping_of(item: Maker) -> Maker:
    plain = object_of(awkward(item))
    return pick(plain, plain, chain("tomap(", plain, ")"))


def awkward(usual: Maker) -> Maker:
    """Now and then a value that is sensitive, null, unknown or of another type."""

    def make(rng: Random) -> str:
        roll = rng.random()
        if roll < 0.04:
            return f"sensitive({usual(rng)})"
        if roll < 0.06:
            return words("null tostring(null) tolist(null) tomap(null) (true?null:{a=1})")(rng)
        if roll < 0.10:
            return f"element(tolist([{usual(rng)}]), var.number)"
        if roll < 0.11:
            return words("var.any var.bool var.string var.number sensitive(var.string)")(rng)
        return ANY(rng) if roll < 0.14 else usual(rng)

    return make


def nested(rng: Random) -> str:
    return ANY(rng)


ELEMENTS = (NAME, NAME, SMALL, PRIMITIVE, tuple_of(SMALL), object_of(NAME), nested)
LIST = pick(*map(sequence_of, ELEMENTS))
MAP = pick(*map(mapping_of, ELEMENTS))
ANY = pick(PRIMITIVE, PRIMITIVE, PRIMITIVE, LIST, MAP)
STRINGS = sequence_of(pick(NAME, STRING))
DATA = pick(ANY, STRING, NUMBER, sequence_of(pick(STRING, NUMBER)), mapping_of(STRING))

# The small languages

VERB = chain(
    "%", many(pick(*"0-+# "), 2), maybe(words("1 5 12")), pick("", "", ".", ".0", ".2", ".20"),
    pick("", "", "", "", "[1]"),
)  # fmt: skip
NUMBER_FORMAT = quoted(chain(VERB, pick(*"vdddboxXeEfffgGsq")))
TEXT_FORMAT = quoted(damaged(chain(maybe("é%%"), VERB, pick(*"vvssqt")), "%[]02z"))
TWO_VERBS = quoted(chain(words("%v %s %[2]v"), "-", words("%v %s %d %[1]v")))

CLASS_ITEM = words(r"a b a-c A-Z 0-9 - ] ^ \d \s \S \W \] \- . é [:alpha:] [:^digit:] \pL \n [ \b")
REPEAT = pick(*[""] * 12, *"* + ? * + ? *? +? ?? {2} {1,2} {0,} {,2} {01} *+ {2}?".split())
ATOM = pick(
    words(r"a a b b c A é . . 1 - ^ $ \d \w \s \S \W \b \B \A \z \. \n \x41 \x{e9} \101 \Qa.\E"),
    words(r"a b . \pL \p{Lu} \PL \p{^Latin} \p{Han} (?i) (?s) (?m) (?U) { } ] \_ \Z \h \e #"),
    chain("[", maybe("^"), many(CLASS_ITEM, 3, 1), "]"),
    chain(words("( ( (?: (?i: (?P<n> (?<m>"), lambda rng: PATTERN(rng), ")"),
)
PATTERN: Maker = many(many(chain(ATOM, REPEAT), 2, 1), 2, 1, between="|")
SUBJECT = quoted(many(pick(*"aaabbcAB1 .-\né\x0bÉ東"), 8))
REGEX = damaged(PATTERN, "()[\\*?")
REPLACEMENT = quoted(many(words("x - $1 ${1} $1x $0 $$ $ $n ${n} $2 ${ $01 $é \\1"), 3))

DATE = chain(words("2024 2023 1970 0000 9999 1900"), "-", words("01 02 02 12"), "-", words("01 09 28 29 31"))
CLOCK = chain(words("00 09 12 13 23"), ":", words("00 59"), ":", words("00 07 59"), pick("", "", ".5", ".999999999999"))
MOMENT = damaged(chain(DATE, "T", CLOCK, words("Z Z +00:00 -00:00 +05:30 -23:59 +24:00")), "t z,06")
DATE_FIELD = pick(
    words("YYYY YY M MM MMM MMMM D DD EEE EEEE h hh H HH AA aa m mm s ss Z ZZZ ZZZZ ZZZZZ"),
    pick("'at'", "''", "'o''c'", "é", ":"),
)
DURATION = chain(pick("", "", "-", "+"), many(chain(words("0 1 90 1.5 .5 2500000"), words("h m s ms us µs ns")), 2, 1))

NETWORK = pick(
    chain(words("10.0.0.0 0.0.0.0 192.168.8.77 255.255.255.255 010.1.2.3"), "/", words("0 1 8 16 22 30 32")),
    chain(
        words(":: 2001:db8:: fe80::1:0:0:1 1:0:0:2:0:0:0:3 ffff:ffff:: ::1.2.3.4 1:2:3:4:5:6:7:8"),
        "/",
        words("0 16 48 64 100 127 128"),
    ),
)
CIDR = quoted(damaged(NETWORK, ":./0f "))
BITS = words("0 1 1 2 2 3 4 8 8 16 32 33 64")
POSITION = pick(words("0 1 2 3 255 256 65535 4294967296 18446744073709551616"), SMALL)

CSV_FIELD = pick("a", "b", "c", "d", "", " 1", "é", '"x,y"', '"q""r"', '"l\r\nm"', '""', "#")
CSV = damaged(many(chain(CSV_FIELD, ",", CSV_FIELD, pick("\n", "\n", "\r\n", "\n\n")), 3), '",\r\n')

JSON_SCALAR = words(r'1 -0 1.50 1e3 1E-2 12345678901234567890123 true null "a" "" "\u00e9" "e\u0301" "\ud83d" "\u0000"')
JSON_KEY = words(r'"a" "b" "" "é" "\u0063"')
JSON: Maker = pick(
    JSON_SCALAR, JSON_SCALAR,
    chain("[", many(lambda rng: JSON(rng), 3, between=","), "]"),
    chain("{", many(chain(JSON_KEY, ": ", lambda rng: JSON(rng)), 3, between=","), "}"),
)  # fmt: skip

YAML_SCALAR = chain(
    pick(*[""] * 20, "!!str ", "!!int ", "!!float ", "!!bool ", "!!null ", "!!binary ", "!!timestamp ", "! ", "&x "),
    pick(
        words("a b y No off TRUE tRue ~ null 1 -1 +1 1.50 1. .5 -.5 1e3 1e 0x1F 0o17 017 1_000 0b11 -0x1 ."),
        words(""".inf -.INF .nan 12:30 1.2.3 2021-3-4 2021-02-30 'a''b' '1' "2" "\\u00e9\\x41" "" *x << YQ== é"""),
        pick("", "a b", "2021-03-04 5:06:07.8", "2021-03-04t05:06:07-01:00", "a #c", "a:b", "?a", "🚀"),
    ),
)  # fmt: skip
YAML_VALUE = pick(
    YAML_SCALAR, YAML_SCALAR, YAML_SCALAR,
    chain(maybe("&x "), "[", many(YAML_SCALAR, 2, between=", "), "]"),
    chain(maybe("&x "), "{", many(chain(YAML_SCALAR, ": ", YAML_SCALAR), 2, between=", "), "}"),
    chain(words("| |- |+ > >-"), many(chain("\n  ", YAML_SCALAR), 2)),
    many(chain("\n  - ", YAML_SCALAR), 2),
)  # fmt: skip
YAML = chain(
    pick("", "", "", "---\n", "# c\n", "\ufeff", "%YAML 1.1\n---\n"),
    pick(YAML_VALUE, many(chain(words("a b 1 << no"), ": ", YAML_VALUE, pick("\n", "\r\n")), 3, 1)),
)
PROSE = quoted(many(pick("word ", "longer-words ", " ", "\n", "x" * 30, CHARACTER), 25))

PATH = quoted(many(words("/ / / . .. a b.txt é ~"), 6))
FILE = quoted(
    chain(
        pick("", "./", "absent/../"),
        words(
            "text/bare.txt text/bom.txt text/bytes.bin text/decomposed.txt text absent text/bare.txt/x text/bare.txt/"
        ),
    )
)
GLOB_STEP = words(
    "* * ** ** *.txt *.{md,c} ?.* [a-b]* [^a]* [!a]* docs src lib .. . .* a** {docs,src} \\a.txt {a,}b.txt"
)
BASE64 = quoted(damaged(words("YQ== YWI= YWJj w6k= 6Q== /v8AYQ== //5hAA== AGE= YR== 77u/YQ== gA== gQ== 2AA="), "=\n -"))
ENCODING = quoted(
    words(
        "UTF-8 utf-8 UTF-16 UTF-16LE utf-16be ISO-8859-1 latin1 ISO-8859-15 windows-1252 "
        "US-ASCII Shift_JIS GBK KOI8-R IBM437 EUC-KR macintosh nope"
    )
)
UUID = chain(pick("", "", "urn:uuid:"), "0F8fad5b-d9cb-469f-a165-70867728950e")
GLOB = quoted(damaged(many(GLOB_STEP, 3, 1, "/"), "[{}"))
DIGITS = quoted(chain(pick("", "", "-", "+"), many(words("0 1 1 7 a F z Z _ 1111111111"), 4)))

Shape = tuple[Maker, ...]
SHAPES: list[tuple[str, Shape]] = [
    ("chomp lower upper title strrev trimspace length urlencode base64encode", (STRING,)),
    ("md5 sha1 sha256 sha512 base64sha256 base64sha512", (STRING,)),
    ("startswith endswith strcontains trim trimprefix trimsuffix", (STRING, quoted(many(CHARACTER, 1)))),
    ("split", (quoted(many(CHARACTER, 1)), STRING)),
    ("join", (NAME, STRINGS)),
    ("join", (NAME, STRINGS, LIST)),
    ("substr substr", (STRING, SMALL, pick(SMALL, NUMBER))),
    ("indent", (SMALL, STRING)),
    ("replace", (STRING, quoted(many(CHARACTER, 1)), NAME)),
    ("replace " * 4, (SUBJECT, quoted(chain("/", REGEX, "/")), REPLACEMENT)),
    ("regex regexall " * 4, (quoted(REGEX), SUBJECT)),
    ("format " * 8, (NUMBER_FORMAT, NUMBER)),
    ("format " * 3, (TEXT_FORMAT, DATA)),
    ("format formatlist formatlist", (TWO_VERBS, ANY, ANY)),
    ("abs ceil floor signum tostring tonumber", (NUMBER,)),
    ("log log pow pow pow max min", (NUMBER, NUMBER)),
    ("parseint", (DIGITS, words("2 8 10 16 36 37 62 1"))),
    ("sum", (sequence_of(NUMBER),)),
    ("range", (SMALL,)),
    ("range", (SMALL, SMALL)),
    ("range", (SMALL, SMALL, words("1 -1 2 0 0.5 -0.7"))),
    ("length compact distinct flatten flatten one reverse sort tolist toset", (LIST,)),
    ("alltrue anytrue", (sequence_of(words('true true false "true" null')),)),
    ("chunklist element", (LIST, SMALL)),
    ("slice", (LIST, words("0 0 1 2 -1"), words("0 1 2 3"))),
    ("contains index", (LIST, pick(PRIMITIVE, ANY))),
    ("concat coalescelist coalesce setunion setintersection setsubtract setproduct zipmap", (LIST, LIST)),
    ("concat setunion setintersection setproduct matchkeys matchkeys", (LIST, LIST, LIST)),
    ("coalesce", (PRIMITIVE, PRIMITIVE, ANY)),
    ("length keys values merge tomap", (MAP,)),
    ("merge merge", (MAP, MAP)),
    ("merge", (MAP, MAP, MAP)),
    ("lookup", (MAP, NAME)),
    ("lookup lookup", (MAP, NAME, ANY)),
    ("transpose", (mapping_of(sequence_of(NAME)),)),
    ("tobool tonumber tostring sensitive nonsensitive issensitive ephemeralasnull", (ANY,)),
    ("jsonencode yamlencode yamlencode", (DATA,)),
    ("yamlencode", (pick(PROSE, mapping_of(PROSE), chain("{(", PROSE, ") = [1]}")),)),
    ("jsondecode jsondecode", (quoted(damaged(JSON, ',]}"0 \t')),)),
    ("yamldecode " * 8, (quoted(damaged(YAML, ":-\t\n ,")),)),
    ("csvdecode csvdecode", (quoted(CSV),)),
    ("base64decode", (BASE64,)),
    ("base64gzip", (NAME,)),
    ("textdecodebase64 textdecodebase64", (BASE64, ENCODING)),
    ("textencodebase64 textencodebase64", (quoted(many(pick(*"aé€東я\\~¥🚀"), 2)), ENCODING)),
    ("uuidv5", (quoted(damaged(pick(UUID, words("dns url oid x500")), "-g")), STRING)),
    ("basename dirname pathexpand", (PATH,)),
    ("abspath", (chain('"/${', PATH, '}"'),)),
    ("file filebase64 fileexists filemd5 filesha1 filesha256 filesha512 filebase64sha256 filebase64sha512", (FILE,)),
    ("fileset fileset fileset", (quoted(words("tree tree/ tree/docs ./tree/src/..")), GLOB)),
    ("formatdate formatdate", (quoted(damaged(many(DATE_FIELD, 4, 1, " "), "'YZx")), quoted(MOMENT))),
    ("timeadd timeadd", (quoted(MOMENT), quoted(damaged(DURATION, "d. ")))),
    ("timecmp", (quoted(MOMENT), quoted(MOMENT))),
    ("cidrnetmask", (CIDR,)),
    ("cidrhost cidrhost", (CIDR, POSITION)),
    ("cidrsubnet cidrsubnet", (CIDR, BITS, POSITION)),
    ("cidrsubnets cidrsubnets", (CIDR, BITS, BITS, BITS)),
]  # fmt: skip
CALLS = [(name, shape) for names, shape in SHAPES for name in names.split()]


def call(rng: Random) -> str:
    name, shape = rng.choice(CALLS)
    return f"{name}({', '.join(awkward(argument)(rng) for argument in shape)})"


GENERATORS = {"functions": call}
