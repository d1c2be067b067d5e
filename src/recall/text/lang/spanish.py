"""Spanish."""

from recall.text.lang.words import Words, numbered, word_set

_STATUSES = "aceptado aceptada aprobado aprobada rechazado rechazada"
_NOT_IN_FORCE = "propuesto propuesta borrador"

WORDS = Words(
    stop_words=word_set("""
        a al algo algun alguna algunos ante como con cual cuales cuando cuanta cuantas cuanto
        cuantos de del desde donde durante e el ella ellas ellos en entre era eran es esa esas ese
        eso esos esta estaba estan estas este esto estos fue fueron ha habia han hasta hay hemos la
        las le les lo los mas me mi mis muy ni no nos nosotros nuestra nuestro o para pero por
        porque que quien quienes se ser si sido sin sobre son su sus tambien te tiene tienen tu un
        una unas uno unos y ya yo
    """),
    everyday=word_set("vale si gracias sigue continua arregla prueba pruebas favor archivo"),
    small_talk=word_set("hola gracias sr sra srta don dona"),
    form_words=word_set("""
        acta resumen notas orden dia acuerdo acuerdos asistentes responsable responsables fecha
        hora lugar tareas plazo reunion punto
    """),
    question=r"¿|\b(?:cuando|donde|cual|quien|cuant[oa]s?)\b|^(?:que|como|por que)\b",
    asks_why=r"\bpor qu[eé]\b|\bmotivo\b",
    asks_decision=r"\b(?:decid|acord|acuerd|resolv|resuelto)",
    asks_amount=r"\bcu[aá]nt[oa]",
    asks_time=r"\bcu[aá]ndo\b|\bqu[eé] (?:d[ií]a|fecha|hora)\b",
    asks_events="paso|ocurrio|sucedio|hice|hicimos|hizo|hecho|notas?|resumen",
    latest=r"\b(?:lo )?[uú]ltim[oa]\b|\bm[aá]s reciente\b|\bactualmente\b|\bestado actual\b",
    first=r"\b(?:por )?primera vez\b",
    reason=r"\b(?:porque|debido a|ya que|para evitar)\b",
    reason_section="por qu[eé]|motiv|contexto|antecedentes|justificaci",
    amount=r"\b(?:dos|tres|cuatro|cinco|seis|diez|cien|mil)\b",
    time=(
        r"\b(?:ayer|mañana|semana|mes|año|lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|domingo"
        r"|enero|febrero|marzo|abril|mayo|ju[nl]io|agosto|(?:sept|nov|dic)iembre|octubre)\b"
    ),
    decision_word=r"\b(?:decisi[oó]n|acord\w+|acuerd\w+|aprueba|aprob\w+)\b",
    decision_section="decisi[oó]n|acuerdo|conclusi[oó]n|resoluci[oó]n",
    months=numbered(
        """enero/ene febrero marzo abril/abr mayo junio julio agosto/ago septiembre/setiembre
        octubre noviembre diciembre/dic""",
        start=1,
    ),
    weekdays=numbered("lunes martes miercoles jueves viernes sabado domingo", start=0),
    also_words=word_set("abril mayo julio"),
    numbers=numbered(
        """uno/un/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce
        quince dieciseis diecisiete dieciocho diecinueve veinte veintiun/veintiuna veintidos
        veintitres veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve""",
        start=1,
    )
    | numbered("treinta cuarenta cincuenta sesenta setenta ochenta noventa", start=30, step=10),
    units={"dias?": "day", "semanas?": "week", "mes(?:es)?": "month", "anos?": "year"},
    relative={
        "anteayer|antier": ("day", 2),
        "ayer|anoche": ("day", 1),
        "hoy|esta manana": ("day", 0),
        "semana antepasada": ("week", 2),
        "semana pasada": ("week", 1),
        "esta semana": ("week", 0),
        "mes pasado": ("month", 1),
        "este mes": ("month", 0),
        "ano pasado": ("year", 1),
        "este ano": ("year", 0),
    },
    time_cues=word_set("""
        ayer anoche anteayer antier hoy manana dia dias semana semanas mes meses ano anos
        recientemente
    """),
    recently="recientemente",
    within="en|durante|desde|hasta|antes de|despues de",
    before_month="de",
    beside_a_date=r"\bel\b",
    ago=("hace {}",),
    past=("ultim[oa]s {}",),
    last_weekday=("el (?:pasado )?{}(?: pasado)?",),
    before=("antes de(?:l| la)? {}",),
    after=("despues de(?:l| la)? {}",),
    since=("(?:desde|a partir del?) (?:el |la )?{}",),
    until=("hasta (?:el |la )?{}",),
    between=("entre (?:el )?{} y (?:el )?{}", "(?:desde|del?) (?:el )?{} (?:hasta|al?) (?:el )?{}"),
    week_of=("semana del {}",),
    day_of_week=("<> de (?:la )?{}",),
    day_of_month=("{}",),
    dateline="^en [^,]{2,60}, (?:siendo [^,]{0,40}? del|a|el) (?:dia )?",
    date_label=(
        "(?:lugar y )?fecha(?: y (?:hora|lugar))?"
        "(?: de (?:la )?(?:reunion|sesion|celebracion|creacion|decision|publicacion))?"
    ),
    updated_label=r"(?:ultima )?actualiza\w+",
    not_yet=r"\b(?:vence|vencimientos?|plazos?|limite|proxim[oa]s?)\b",
    relative_to="(?:hasta|antes del?|desde)(?: el)?",
    log=r"\b(?:diario|bitacora)\b",
    people_label="asistentes|asisten|participantes|presentes|autor(?:a|es)?",
    nobody="todos|todas|nadie",
    status_label="estado|estatus",
    statuses={word: word for word in f"{_STATUSES} {_NOT_IN_FORCE}".split()}
    | dict.fromkeys(("reemplazado", "reemplazada", "sustituido", "sustituida"), "superseded")
    | dict.fromkeys(("obsoleto", "obsoleta"), "deprecated"),
    not_in_force=word_set(_NOT_IN_FORCE),
    in_part=r"\bparcialmente\b|\ben parte\b",
    supersedes="(?:reemplaza|sustituye) (?:parcialmente )?al?",
    superseded_by="(?:reemplazad|sustituid)[oa] (?:parcialmente )?por",
    amended_by="(?:modificad|enmendad)[oa] por",
    decision_label="acuerdos?|decision(?:es)?|resolucion(?:es)?|se (?:acuerda|decide|resuelve|acordo)",
    decision_phrase=r"Se acuerda (?:por unanimidad|por mayoría|[a-zñ]+[aei]r\b)",
    motion_label="propuesta|mocion|punto|primero|segundo|tercero|cuarto|quinto|sexto",
    decision_heading=(
        "(?:resumen de (?:l[oa]s )?)?(?:acuerdos?|decision(?:es)?|resolucion(?:es)?)"
        "(?: (?:adoptad|tomad|alcanzad)[oa]s?| y compromisos)?"
    ),
    task_label="tareas?|pendientes?|accion(?:es)?",
    task_heading=(
        "(?:resumen de (?:l[oa]s )?)?(?:tareas|acciones|compromisos)"
        "(?: (?:pendientes|asignadas|a realizar|y responsables))?|pendientes|proximos pasos"
    ),
    summary_heading="resumen(?: ejecutivo)?",
    text_column="(?:acuerdo|decision|tarea|accion|descripcion|compromiso|detalle)(?:e?s)?",
    owner_label=r"responsable(?:s|\(s\))?|encargad[oa]s?|asignad[oa] a|quien",
    after_owner=r" \w+[aeid]rá\b",
    due_label="fecha(?: (?:limite|de entrega|prevista|tope))?|plazo|vence|vencimiento|cuando",
    due_by="antes del|para el|hasta el",
    done="hech[oa]|completad[oa]|terminad[oa]|realizad[oa]|cerrad[oa]",
    nothing="ningun[oa]|nada|no hay(?: [a-z ]+)?|(?:sin|por) (?:acuerdos|tareas|asignar|definir)",
)
