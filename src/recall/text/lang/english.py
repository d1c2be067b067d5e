"""English."""

from recall.text.lang.words import Words, numbered, word_set

_NEWS = r"(?: (?:status|state|position|update|news|word|thinking|time|mention)s?\b)?"
# "How long did it last" and "which comes first" end on the word, and ask for no order.
_ORDINAL = r"(?= (?!(?:for|in|when|long|and|of|to)\b)\w)"
_STATUSES = """
    accepted approved active adopted agreed decided final implemented done complete completed
    obsolete retired deferred postponed abandoned declined review provisional experimental amended
    superseded deprecated
"""
_NOT_IN_FORCE = "proposed draft rejected withdrawn pending"

WORDS = Words(
    stop_words=word_set("""
        a about after again all also am an and any are aren't as at be because been before being
        between both but by can can't could did didn't do does doesn't doing don't during each for
        from had has have having he her here hers him his how i i'd i'll i'm i've if in into is
        isn't it it's its just many me more most much my no nor not of on or other our ours she
        should so some such than that the their theirs them then there these they this those
        through to too us very was wasn't we we're we've were what when where which while who whom
        whose why will with won't would you you're your yours
    """),
    everyday=word_set("""
        ok okay yes yeah yep yup sure thanks thank please good great nice fine cool right wrong
        done go going ahead continue proceed stop wait try retry again now next first last still
        instead also let let's make do get see look check show tell explain help use need want
        think work run start finish keep take put give find read write add remove delete change
        update fix mend rename refactor move clean tidy format lint build compile test fail pass
        break broken error bug issue problem warning code file function method class variable line
        comment type import name commit push pull merge rebase branch diff pr review revert undo
        new old one thing something everything anything clear clearer better simple simpler up down
        out back way sound plan step task output message log doc readme unit typo summary summarize
        implement handle like maybe hello hi
    """),
    small_talk=word_set("""
        hey hi hello dear thanks thank yes yeah yep oh ok okay wow sorry congrats mr mrs ms dr todo
        done mon tue thu fri tbd fyi imo imho iirc afaik btw wip eg ie must shall may
    """),
    form_words=word_set("""
        action actions item items agenda minutes meeting meetings note notes summary status date
        decision decisions record records context consequences attendees attendance next steps step
        open questions question goals non background overview discussion update updates links link
        references reviews review authors author title description proposal alternatives risks
        scope see also issue issues approved accepted proposed draft rejected superseded
    """),
    question=(
        r"\?|\b(?:what|when|where|which|who|whom|whose|why|how)\b"
        r"|^(?:is|are|was|were|do|does|did|can|should|has|have)\b"
    ),
    asks_why=r"\bwhy\b|\breasons?\b|\brationale\b",
    asks_decision=r"\b(?:decid|decision|resolv|agree|conclu|settle|outcome|happened)",
    asks_whether=r"^(?:can|could|do|does|did|is|are|will|was|were|should|has|have)\b",
    asks_amount=r"\bhow (?:many|much|long|often|big|old)\b",
    asks_time=r"^when\b|\bwhat (?:date|day|year|time)\b",
    asks_events=(
        "happen(?:ed|ing|s)?|done|go|going|went|get|got|up|work(?:ed|ing)?|writ(?:e|ten)|wrote"
        "|notes?|entry|entries|show|tell|(?:any|every|some)thing|summary|summari[sz]e"
    ),
    latest=(
        r"\b(?:latest|newest|most recent(?:ly)?|currently"
        rf"|(?<!at )last{_ORDINAL}|current{_ORDINAL}){_NEWS}"
    ),
    first=rf"\b(?:earliest|originally|(?<!-)first{_ORDINAL}){_NEWS}",
    only_describes=r"^why\b|\b(?:in|of|for|from|to|on) (?:the|a|our) $|(?:'s|\bmy|\bhis|\bher) $",
    reason=r"\b(?:because|since|due to|so that|reason|in order to|to avoid)\b",
    reason_section=r"\bwhy\b|rationale|motivation|reason|context|background",
    amount=r"(?<![\w#/.-])\d|\b(?:two|three|four|five|six|ten|once|twice)\b",
    time=(
        r"\b(?:\d{4}|\d\d?(?:st|nd|rd|th|:\d\d| ?[ap]m)|yesterday|tomorrow|ago|\w+day|week|weekend"
        r"|month|year|night|(?:jan|febr)uary|march|april|may \d+|\d+ may|june|july|august"
        r"|(?:sept|nov|dec)ember|october)\b"
    ),
    decision_word=(
        r"\b(?:we(?: will|['’]ll| are going to| chose| should)|decid\w+|decision|agreed?|consensus"
        r"|conclu\w+|resolved|resolution|outcome|approved|settled)\b"
    ),
    decision_section="decision(?! driver)|outcome|conclusion|resolution|consensus|proposal|solution",
    months=numbered(
        """january/jan february/feb march/mar april/apr may june/jun july/jul august/aug
        september/sept/sep october/oct november/nov december/dec""",
        start=1,
    ),
    weekdays=numbered("monday tuesday wednesday thursday friday saturday sunday", start=0),
    also_words=word_set("march april may june august"),
    numbers=numbered(
        """one/a two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen""",
        start=1,
    )
    | numbered("twenty thirty forty fifty sixty seventy eighty ninety", start=20, step=10),
    units={"days?": "day", "weeks?": "week", "months?": "month", "years?": "year"},
    relative={
        "day before yesterday": ("day", 2),
        "yesterday|last night": ("day", 1),
        "today|this morning|tonight": ("day", 0),
        "week before last": ("week", 2),
        "last week(?:end)?(?! of )": ("week", 1),  # "the last week of the project" is its end
        "this week": ("week", 0),
        "month before last": ("month", 2),
        "last month(?! of )": ("month", 1),
        "this month": ("month", 0),
        "year before last": ("year", 2),
        "last year(?! of )": ("year", 1),
        "this year": ("year", 0),
    },
    time_cues=word_set("""
        yesterday today tonight night morning day days week weeks weekend month months year years
        recently lately
    """),
    recently="recently|lately",
    within="in|during|since|before|after|until|till",
    before_month="on|of|from",
    part_of_month="last|this|early|late|mid",
    beside_a_date=r"\b(?:mon|tues?|wed|thu(?:rs)?|fri|sat|sun|the|at|[ap]m)\b",
    ago=("{} ago",),
    past=("(?:last|past) {}",),
    last_weekday=("(?:last|on|this past) {}",),
    before=("(?:before|prior to) (?:the )?{}",),
    after=("after (?:the )?{}",),
    since=("since (?:the )?{}",),
    until=("(?:until|till|up to) (?:the )?{}",),
    between=(
        "between (?:the )?{} and (?:the )?{}",
        "from (?:the )?{} (?:to|until|through) (?:the )?{}",
    ),
    week_of=("week (?:of|beginning|starting|commencing) (?:the )?{}",),
    day_of_week=("<> (?:of )?{}", "{},? (?:on )?<>"),
    day_of_month=("{}(?:st|nd|rd|th)",),
    dateline="(?:^|meeting\\b.{0,80} )held (?:.{0,60} )??on (?:[a-z]+day,? )?",
    date_label=(
        r"(?:(?:meeting|decision|creation|publication|session) )?dated?"
        r"(?: (?:created|decided|(?:and|&|/) (?:time|place)|of \w+))?|date/time|when"
        r"|(?:created|written|published|decided|posted|held|recorded)(?: on| at)?"
    ),
    updated_label="(?:last )?(?:updated?|modified|edited|revised)(?: on| at)?",
    not_yet=(
        r"\b(?:due|deadlines?|expir\w+|target|eta|planned|scheduled?|upcoming|milestones?|roadmap"
        r"|renew\w*|next)\b"
    ),
    relative_to="(?:by|until|till|before|after|since|starting|effective)(?: the)?",
    log=r"\b(?:log|changelog|diary|journal|updates)\b",
    people_label=(
        r"attendees?|attendance|attending|in attendance|(?:people |members )?present|participants"
        r"|deciders|decision makers|authors?|author\(s\)"
    ),
    nobody="n/?a|none|nobody|tbd|all|everyone|others?|etc|you|your name.*",
    status_label="(?:adr |decision |current |document )?status",
    statuses={word: word for word in f"{_STATUSES} {_NOT_IN_FORCE}".split()}
    | {"superceded": "superseded"},
    not_in_force=word_set(_NOT_IN_FORCE),
    in_part=r"\bpart(?:ly|ially)\b|\bin part\b",
    supersedes="super[sc]edes|replaces|obsoletes",
    superseded_by=(
        r"(?:super[sc]eded|replaced|obsoleted|deprecated),?[ _-](?:in part |partly |partially )?"
        r"(?:(?:on|in) [^\n\[]{4,20}? )?(?:by|in favou?r of)"
    ),
    amends="amends|extends|clarifies",
    amended_by="(?:amended|modified|updated|extended|clarified)[ _-]by",
    decision_label="(?:final |meeting )?(?:decisions?|consensus)|decided|resolved|resolutions?|agreed",
    motion_label="motion|proposal",
    decision_heading=(
        "(?:(?:key|main|final|meeting|summary of) )?(?:decisions?|resolutions?)"
        "(?: (?:made|taken|reached|passed|log|outcome))?|decided|resolved|agreed|what we decided"
    ),
    task_label="todo|to do|action(?: items?| points?)?|tasks?|follow ups?",
    task_heading=(
        "(?:(?:new|open|pending|outstanding|summary of) )?"
        "(?:action (?:items?|points?|list)|actions|tasks|to ?dos?(?: list)?|follow ups?)|next steps"
    ),
    summary_heading="(?:executive |meeting )?summary|tl;? ?dr",
    text_column="(?:decision|resolution|action(?: item)?|task|description|what|item)s?",
    owner_label=r"owner(?:s|\(s\))?|who|assignees?|assigned to|responsible|lead",
    after_owner=" to | will ",
    due_label="due(?: date| by)?|deadline|by when|when|by|target date",
    due_by="due on|before",
    done="done|completed?|closed|finished",
    nothing=(
        "none|nothing|n/?a|tbd|unassigned|(?:none|nothing|not) yet.*"
        "|no (?:new )?(?:decisions?|actions?|action items?|tasks?)(?: [a-z ]+)?"
    ),
)
