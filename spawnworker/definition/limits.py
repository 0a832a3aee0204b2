"""How large things may be. Input past one of these is refused."""

CEILING = 500  # live top-level objects of one spawner in one instance
MOST_IN_INSTANCE = 500_000  # live objects, contents included
MOST_FILE_BYTES = 64 * 1024 * 1024
MOST_FILES = 10_000  # that one game includes
MOST_SPAWNERS = 100_000
MOST_COPIES_AWAKE = 200_000  # in one game, of the spawners that do not wait for players
MOST_PLACES = 500_000  # of one scene
MOST_TAGS = 100  # of one type, place or selector
MOST_NESTING = 16  # of rules, kits, conditions and areas
MOST_FROM_ONE_RUN = 10_000
MOST_POLYGON_POINTS = 1_000
MOST_PROPS_BYTES = 64 * 1024
MOST_PROPS_NESTING = 32
MOST_REPORT_ENTRIES = 10_000
MOST_SHARDS = 64
MOST_NAME_LENGTH = 200
MOST_EXPRESSION_LENGTH = 10_000
MOST_WHOLE = 1_000_000_000  # counts, limits and thresholds
MOST_MAGNITUDE = 10**15  # coordinates, lengths, headings and weights: exact as floats
LONGEST_DURATION = 36_500 * 86_400_000

# Lists and mappings inside each other: room for the deepest rule with the deepest condition.
MOST_DOCUMENT_NESTING = 128
MOST_ALIASED_VALUES = 1_000_000  # that YAML aliases add to a file
MOST_ERRORS = 1_000  # listed for one file

TOO_MANY_SPAWNERS = f"a game has at most {MOST_SPAWNERS:,} spawners"
TOO_MANY_PLACES = f"a scene has at most {MOST_PLACES:,} places"
TOO_MANY_OBJECTS = (
    f"one run could place more than {MOST_FROM_ONE_RUN:,} objects, contents and kits included"
)
TOO_LARGE_PROPS = f"props are larger than {MOST_PROPS_BYTES >> 10} KB"
TOO_LARGE_FILE = f"the file is larger than {MOST_FILE_BYTES >> 20} MB"
