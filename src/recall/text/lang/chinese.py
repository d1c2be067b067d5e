"""Chinese, in simplified and in traditional characters."""

from recall.text.lang.words import Words, numbered, word_set

_WEEK = "(?:[周週]|星期|[礼禮]拜)"
_DAYS = numbered("一 二 三 四 五 六 日/天", start=0)

WORDS = Words(
    particles=(
        "为什么|為什麼|什么时候|什麼時候|是什么|是什麼|什么|什麼|是多少|多少|怎么样|怎么|怎麼|如何"
        "|哪一[个种年]|哪[个些里种位年]?|是谁|谁|我们|我們|关于|關於|[吗嗎呢]"
    ),
    grammar="[的了是在和]",
    everyday=word_set("好的 可以 继续 谢谢 修复 测试 一下 问题"),
    question="什么|什麼|怎么|怎麼|[哪谁誰吗嗎]|多少",
    asks_why="为什么|為什麼|为何|為何|理由|原因",
    asks_decision="决[定议]|決[定議]|结论|結論",
    asks_whether="[吗嗎]|是否",
    asks_amount="多[少久]",
    asks_time="什么时候|什麼時候|哪一?天|何[时時]",
    asks_events="[我的都做干发發生了过過事情些有在啥]+|笔记|日记",
    latest="最新|最[后後]一次|上一?次|目前",
    first="最早|最初|第一次",
    reason="因为|因為|由[于於]",
    reason_section="理由|背景|原因|[说說]明",
    amount=r"(?<=[一-鿿])\d|[二两兩三四五六七八九十百千万萬亿億]",
    time=r"[\d一二三四五六七八九十][月日年号號点點时時]|星期|[周週][一二三四五六日末]|[昨今明]天",
    decision_word="决[定议]|決[定議]|结论|結論|通[过過]",
    decision_section="决[定议]|決[定議]|结论|結論",
    weekdays={
        f"{week}{day}": number
        for week in ("周", "週", "星期", "礼拜", "禮拜")
        for day, number in _DAYS.items()
    },
    eras={"民國": 1911, "民国": 1911},
    units={"天": "day", f"[个個]?{_WEEK}": "week", "[个個]月": "month", "年": "year"},
    relative={
        "大前天": ("day", 3),
        "前天": ("day", 2),
        "昨天|昨晚": ("day", 1),
        "今天": ("day", 0),
        f"上上[个個]?{_WEEK}": ("week", 2),
        f"上[个個]?{_WEEK}": ("week", 1),
        f"[本这這][个個]?{_WEEK}": ("week", 0),
        "上上[个個]?月": ("month", 2),
        "上[个個]?月": ("month", 1),
        "本月|[这這][个個]月": ("month", 0),
        "去年": ("year", 1),
        "今年": ("year", 0),
    },
    recently="最近",
    beside_a_date=rf"{_WEEK}\w|[上下]午|晚上|(?<=\d)[时時点點分]",
    ago=("{}[之以]?前",),
    past=("(?:过去|過去|最近) ?{}",),
    last_weekday=("{}",),
    before=("{}[之以]前",),
    after=("{}[之以][后後]",),
    since=("{}以[来來]", "自[从從]{}"),
    until=("{}[为為]止", "截[至止]{}"),
    between=("[从從]?{}[到至]{}", "{}[和与與]{}之[间間]"),
    week_of=("{}[那这這当當]一?[周週]",),
    day_of_week=("{}的?<>",),
    day_of_month=("{}[日号號]",),
    date_label="(?:会议|會議|[开開][会會]|召开|创建|建立)?(?:日期(?:[与與及和]?(?:时间|時間))?|时间|時間)",
    updated_label=r"最?[後后終]?更新\w{0,2}",
    not_yet="截止|到期|期限|之前|下次",
    log="日[记記志誌]",
    people_label="[参參][会會加与與]人[员員]?|[与與][会會]者|出席(?:者|人[员員]?|委[员員])?|作者",
    honorific="先生|女士|老[师師]",
    status_label="状态|狀態",
    statuses={word: word for word in word_set("已接受 已采纳 已批准 提议 草案 已拒绝")}
    | {"已取代": "superseded", "已废弃": "deprecated", "已弃用": "deprecated"},
    in_part="部分",
    replaced_by_between=r"被\s*([^\n]{1,200}?)\s*(?:部分)?(?:取代|替代)",
    decision_label="(?:会议|會議)?(?:决[议定]|決[議定]|结论|結論)(?:事[项項]|[内內]容)?|裁示",
    motion_label="案由|提案|[议議][题題]",
    decision_heading="(?:会议|會議|主要)?(?:[决決][议議定]|[议議]定)(?:事[项項]|[内內]容|摘要)?|(?:会议结论|會議結論)",
    task_label="待[办辦](?:事[项項])?|行[动動][项項]目?",
    task_heading=(
        "待[办辦](?:事[项項]|清[单單])?|行[动動](?:[项項]目?|事[项項]|[计計][划畫])"
        "|[后後][续續](?:工作|行[动動]|事[项項])|交[办辦]事[项項]|下一步(?:工作|行[动動])?|任[务務](?:分工|清[单單])?"
    ),
    summary_heading="摘要|概要",
    text_column="(?:待[办辦]|[决決][议議定]|工作)?(?:事[项項]|[内內]容)|任[务務]|[决決][议議定]|[说說]明",
    owner_label="[负負][责責]人?|[责責]任人|承[办辦]人?",
    after_owner="[负負][责責]",
    due_label="(?:完成|截止)(?:日期|[时時][间間]|期限)|期限|截止",
    due_after="[之以]?前",
    done="已?完成|已[办辦]",
    nothing="[无無]|暂无|暫無",
)
