/* random_pet. */
#include "providers/builtin/random.h"

/* A name longer than this would be no use as one. */
enum {
    MAX_PET_WORDS = 1000
};

/* Each word is followed by a space. */
static const char adverbs[] =
    "ably aptly avidly barely boldly brightly briskly broadly calmly cheerily cleanly clearly "
    "cleverly closely coolly daily dearly deeply deftly duly eagerly easily evenly fairly finely "
    "firmly fondly frankly freely freshly fully gently gladly grandly greatly happily highly "
    "humbly justly keenly kindly largely lightly mainly merrily mildly mostly neatly newly "
    "nicely nimbly nobly openly partly plainly politely proudly purely quickly quietly rarely "
    "readily really richly safely simply slowly smoothly softly soundly steadily surely sweetly "
    "swiftly truly vastly warmly wholly widely wisely ";

static const char adjectives[] =
    "able active agile airy alert amber ample arctic ardent artful astute azure balmy benign "
    "blithe blue bold bonny bouncy brave breezy bright brisk bronze bubbly busy calm candid "
    "canny careful casual cheery chief chipper civil classic clean clear clever cloudy coastal "
    "cobalt comic cool copper coral cordial cosmic cosy crafty creamy crimson crisp curious "
    "curly dainty dandy dapper daring dashing dear decent deep deft devoted dewy direct dreamy "
    "driven dusky eager early earnest easy elated elegant emerald epic equal even exact fabled "
    "fair famous fancy fast feisty festive fiery fine firm fit fleet fluent fluffy flying fond "
    "frank free fresh friendly frisky frosty frugal funny fuzzy gallant genial gentle giant "
    "gifted glad gleaming glossy golden good graceful grand great green grown handy happy hardy "
    "hazel hearty helpful heroic honest hopeful humble icy ideal indigo ivory jade jaunty jazzy "
    "jolly jovial joyful just keen kind lanky large leafy level light lilac limber lithe little "
    "lively lofty loyal lucid lucky lunar magic major mellow merry mighty mild mindful minty "
    "misty modern modest mossy musical native natty neat nifty nimble noble novel oaken olive "
    "open orange patient peachy peppy perky placid playful plucky plush poetic poised polar "
    "polite precise prime prompt proper proud prudent pure purple quaint quick quiet radiant "
    "rapid rare ready regal robust rosy round royal ruby rugged rustic safe sage sandy savvy "
    "scarlet serene sharp shiny silent silky silver simple sincere sleek smart smiling smooth "
    "snappy snowy snug social soft solar solid sound spare speedy spry stable starry stately "
    "steady stellar still stout strong sturdy suave subtle sunny super sure sweet swift tactful "
    "tall tawny tender thrifty tidy timely tiny tireless topaz tough tranquil trim true trusty "
    "upbeat upright urban valiant vast velvet violet vital vivid warm watchful wavy whole wild "
    "willing windy winsome wintry wise witty woolly worthy young zany zesty zippy ";

static const char animals[] =
    "aardvark adder albatross alpaca anchovy ant anteater antelope armadillo auk avocet axolotl "
    "badger barracuda bass bat beagle bear beaver bee beetle bison bittern blackbird bluebird "
    "boar bobcat bonobo bream buffalo bulldog bunting butterfly buzzard caiman camel canary "
    "capybara cardinal caribou carp cat catfish chameleon chamois cheetah chinchilla chipmunk "
    "cicada clam cobra cockatoo cod collie colt condor coot corgi cormorant cougar coyote crab "
    "crane crayfish cricket crow cuckoo curlew deer dingo dipper dodo dolphin donkey dormouse "
    "dove dragonfly duck dugong dunlin eagle eel egret eider eland elephant elk emu ermine "
    "falcon fawn ferret finch firefly flamingo flounder foal fox frog fulmar gannet gazelle "
    "gecko gerbil gibbon giraffe gnu goat godwit goldfish goose gopher gorilla goshawk grebe "
    "greyhound grouper grouse gull guppy haddock hake halibut hamster hare harrier hawk hedgehog "
    "hen heron herring hippo hoopoe hornbill horse hound husky hyena hyrax ibex ibis iguana "
    "impala jackal jackdaw jaguar jay jerboa kakapo kangaroo kestrel kingfisher kite kitten kiwi "
    "koala koi krill kudu ladybird lamb lapwing lark lemming lemur leopard limpet linnet lion "
    "lizard llama lobster loon loris lynx macaque macaw mackerel magpie mallard mammoth manatee "
    "mandrill manta mantis marlin marmoset marmot marten mastiff mayfly meerkat merlin mink "
    "minnow mole mongoose moorhen moose moth mouse mule mullet muskox mussel mustang narwhal "
    "nautilus newt nightjar numbat nuthatch ocelot octopus okapi opossum orca oriole oryx osprey "
    "ostrich otter owl ox oyster panda pangolin panther parakeet parrot partridge peacock "
    "pelican penguin perch petrel pheasant pigeon pika pike pipit plaice platypus plover pony "
    "poodle porcupine porpoise prawn puffin pug puma python quail quetzal quokka rabbit raccoon "
    "ram raven ray redwing reindeer rhea rhino robin rook sable salamander salmon sandpiper "
    "sardine scallop seahorse seal serval shark sheep shrew shrike shrimp siskin skate skink "
    "skylark sloth snail snapper snipe spaniel sparrow sponge squid squirrel stag starfish "
    "starling stingray stoat stork sturgeon sunfish swallow swan swordfish tadpole tamarin "
    "tanager tapir tarpon tarsier teal tern terrapin terrier thrush tiger toad tortoise toucan "
    "trout tuna turbot turkey turtle vicuna viper vole wagtail wallaby walrus wapiti warbler "
    "warthog waxwing weasel whale whippet wigeon wildcat wolf wolverine wombat woodlark wrasse "
    "wren yak zebra zebu ";

static Str pick_word(const char *words)
{
    size_t count = 0;
    for (const char *c = words; *c; c++)
        count += *c == ' ';

    Str rest = str_of(words);
    Str word = STR("");
    for (uint64_t left = random_up_to(count - 1) + 1; left; left--)
        str_next(&rest, ' ', &word);
    return word;
}

static const Value *create_pet(ResourceCall *call)
{
    Str prefix = arguments_text(&call->arguments, "prefix");
    Str separator = arguments_text(&call->arguments, "separator");
    int64_t length = arguments_int(&call->arguments, "length", 0);
    GString *name = g_string_new(NULL);
    str_append(name, prefix);
    /* Terraform takes a length of 0 to mean 2. */
    for (int64_t left = length ? length : 2; left > 0; left--) {
        if (name->len)
            str_append(name, separator);
        str_append(name, pick_word(left > 2 ? adverbs : left == 2 ? adjectives : animals));
    }
    return attribute_set_text(call, "id", str_take(call->arena, name));
}

static void check_pet(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    check_whole_number(arguments, "length", 0, MAX_PET_WORDS, diags);
}

static const Field pet_fields[] = {
    {"length", &type_number, FIXED_OPTIONAL, "How many words it has.", "2"},
    {"prefix", &type_string, FIXED_OPTIONAL, "A word to put first."},
    {"separator", &type_string, FIXED_OPTIONAL, "What goes between the words.", "-"},
    KEEPERS_FIELD,
    {"id", &type_string, FIELD_COMPUTED, "The name."},
    {0},
};

const ResourceType resource_random_pet = {
    .schema = {"random_pet", "A name that is easy to say, such as brisk-otter.", pet_fields,
               check_pet},
    .source = HASHICORP_SOURCE("random"),
    .derived_results = NAME_LIST("id"),
    .derived_from = NAME_LIST("prefix", "separator"),
    .provider = &builtin_provider,
    .implementation = &(const BuiltinActions){.create = create_pet},
};
