"""List the words that version 1 knows. FROZEN: add words in `similarity/lexicon.py` instead.

`_` joins a phrase, and each line, or each part between `;`, is one group. A group is hashed by its
first word, so even the order is part of every stored sketch.
"""

STOP = """
a an the this that these those it its they them their we our us you your i my me he she one ones yourself
are was were be been used being am has have had having do does did will would shall should must can could
ought need needs needed needing require requires required_to requiring have_to has_to necessary
of in on at for into onto as within inside by with using via across through per about upon there here
or also too either both all any each every ever please just simply very really actually basically generally
which who whom whose what where how such then now currently still already etc make_sure ensure remember
get gets got getting be_sure e.g i.e eg ie itself themselves own anything everything something anywhere everywhere
allowed permitted acceptable fine ok okay up_front don't_forget do_not_forget never_forget at_all at_all_times let's
need_to needs_to remember_to make_sure_to be_sure_to important_to best_to want_to ought_to don't_forget_to no_,
as_well such_as part_of able_to try_to rule_of_thumb each_other one_another that_is
whenever_possible where_possible when_possible if_possible
der die das den dem des ein eine einen und ist sind zu von el la los las un una y es de del que le les et est du
"""

FILLERS = """
keep write run make put add live define follow include provide give take work handle apply place locate store contain
serve show call perform happen occur cause lead result mean manage set fix try go goes come become stay remain belong
directly entire proper correct explicitly silently automatically strictly fully completely
good best practice rule convention guideline note tip gotcha lesson important critical general way thing like well
consistent standard based real actual out back throughout relevant
allow leave sit treat specify declare expect enforce maintain implement act exist appear turn attach supply
appropriate corresponding related given specific again often usually typically mostly
hold support want wish introduce represent consider involve consist carry bring end possible available enough between
against around along during together straight somewhere properly correctly carefully consistently
additional additionally extra multiple several various certain particular simple easy easily
guarantee achieve assign stand stick receive arrive trigger lead enter offer operate proceed
pass accept even everyone anyone sure done required
"""

GENERIC = """
file code format type branch project repository codebase size length long value number time instance case style
up down first more other command tool library package module script option setting field method problem default
maximum under directory app later flag statement suite pattern name naming folder helper operation keyword
single existing current plain raw regular normal new same system mode logic kind
"""

TURNING = """
ignore block stop fail slow revoke deprecated legacy old minimum exceed last less few
rarely seldom hardly sometimes some optionally missing wrong bad lack lose refuse off outside
deny bypass cancel postpone suspend violate
temporary partial external internal remote local global early late high low large small earlier older newer lower
"""

SCOPES = "production development staging windows linux macos ios android frontend backend client server ci e2e"

SYNONYMS = """
remove delete erase drop discard purge wipe get_rid_of removal strip abandon retire prune
edit modify change alter touch tweak mutate update refresh
create generate produce construct; check verify validate confirm
start launch boot startup spin_up start_up begin kick_off began begun
stop halt terminate shut_down shutdown kill abort; restart reboot relaunch; run execute invoke ran
fail break failure broke broken; error exception mistake; bug defect
fix resolve repair solve solution workaround resolution; problem issue; directory folder dir subfolder subdirectory
repository repo; database db; configuration config cfg conf; documentation doc; dependency dep; environment env
variable var; parameter param argument arg; function func fn; app application; production prod; development dev
authentication auth authn; pull_request pr prs merge_request; ci continuous_integration; e2e end-to-end
timeout time_out times_out timed_out; postgres postgresql; javascript js; typescript ts; node node.js nodejs
kubernetes k8s
maximum max at_most up_to no_more_than upper_limit cap limit limiter as_long_as as_many_as as_much_as ceiling
minimum min at_least; under below shorter_than less_than fewer_than
exceed longer_than more_than larger_than bigger_than greater_than above; store save persist; keep retain preserve kept
write wrote; read load; fetch retrieve download retrieval; send sent emit transmit dispatch deliver; mock stub fake
add introduce append insert; upgrade bump increment; throw raise thrown threw; live reside belong; put place
next_to alongside beside colocate co-locate; entire whole full; large big huge massive heavy; small tiny; quick fast
slow slowly slows_down sluggish laggy; day daily; week weekly; hour hourly; ignore swallow suppress
outdated stale out_of_date obsolete; hang freeze stuck
approval approve permission_from sign-off ask consult check_with permission; build built
flaky intermittent unreliable flakiness; secret credential; clear flush; wrap enclose; forward propagate; empty blank
missing absent; identical same; automatically auto; manually by_hand hand; initialize init; message msg; id identifier
character char; hardcode hard-code hard-coded; lockfile lock_file; filename file_name; backup back_up backed_up
setup set_up; rollback roll_back; login sign_in; logout log_out; frontend front-end; backend back-end
parallel concurrently; annotation hint; descriptive meaningful; expire expiry valid_for ttl lifetime
sequential serial; generic broad blanket bare; return respond reply answer; rebuild recompile; regenerate re-generate
rerun re-run; retry re-try reattempt; obtain acquire; finish complete; reuse re-use; crash panic
depend rely dependent; short brief concise terse succinct; clean cleanup clean_up tidy; split break_up divide division
publish ship; notify alert inform tell; see visible seen; immediately instantly right_away; purpose intent
explain describe description; translate localize; cover coverage; show shown display expose reveal exposure
hide hidden; review inspect examine reviewer; request req; catch caught; find found; hold held; make made; lint linter
format formatter; respect honor obey; wait pause sleep; cancel call_off; reject refuse decline; copy clone replicate
real physical genuine; lag behind; wrong incorrect inaccurate; search look_up lookup; compute calculate
convert transform conversion; combine concatenate; replace substitute swap; override supersede; move relocate
restrict constrain; extract pull_out; monitor watch observe; protect guard; differ different diverge vary
reach access reachable accessible; machine computer; user end_user end_users; developer engineer programmer
image picture photo; link url hyperlink; library lib; package pkg; command cmd; specification spec
administrator admin; information info; temporary temp tmp; utility util; reference ref; property prop attribute
memory ram; number num; source src; prefix begin_with starts_with start_with; suffix end_with
delimiter separator delimit separated; comment remark; outage downtime; immutable unchangeable; unique uniqueness
analyze analysis analyse; choose choice; decide decision; subscribe subscription; renew renewal; consume consumption
assume assumption; define definition; extend extension; submit submission; lose lost; grow growth grew
take took taken; give gave; go went gone; leave left; float floating_point floating-point; index indices; say said
know known
"""

OPTIONS = """
enable turn_on turned_on switch_on switched_on activate /
disable turn_off turned_off switch_off switched_off deactivate is_off; up / down
keep / remove; show / hide; allow / deny; accept / reject; automatically / manually; parallel / sequential
true / false; tab / space; include / exclude; increase / decrease reduce; utc / local_time; lf / crlf
single_quote single_quotes / double_quote double_quotes; ascending / descending; main / master
snake_case / camelcase / pascalcase / kebab-case / screaming_snake_case upper_snake_case
english / japanese / chinese / german / french / spanish / korean / portuguese / russian
monday / tuesday / wednesday / thursday / friday / saturday / sunday; lazy lazily / eager eagerly
work / fail; top / bottom; soft / hard; respect / ignore; night / day / week / month / hour / year
millisecond / seconds / minute; horizontal / vertical
"""

QUALITIES = """
required is_required mandatory / optional; sync synchronous synchronously / async asynchronous asynchronously
safe / unsafe
sensitive / insensitive; public / private; mutable / immutable; absolute / relative; uppercase / lowercase
stateful / stateless; inclusive / exclusive; stable / unstable; valid / invalid; compatible / incompatible
encrypted / unencrypted plaintext; singular / plural; server-side / client-side; read-only / writable
static / dynamic; online / offline; deterministic / random; reliable / unreliable; secure / insecure
"""

TOOLS = """
npm pnpm yarn bun; pip poetry uv pipenv conda pdm; jest vitest mocha jasmine; pytest unittest; black ruff yapf flake8
eslint biome prettier; mypy pyright; webpack vite rollup esbuild parcel; playwright cypress selenium puppeteer
postgres mysql sqlite mongodb mariadb dynamodb; redis memcached; kafka rabbitmq sqs; maven gradle bazel
react vue svelte angular; redux zustand mobx; prisma drizzle typeorm sequelize; django flask fastapi
docker podman; terraform pulumi cloudformation; aws gcp azure; vercel netlify heroku; nginx apache caddy
graphql grpc; json yaml toml xml; gcc clang; esm commonjs; bcrypt argon2 scrypt
"""

CUES = {
    "negate": """never cannot can't don't doesn't didn't isn't aren't wasn't weren't won't shouldn't mustn't needn't
        hasn't haven't couldn't wouldn't dont do_not does_not did_not is_not are_not was_not were_not will_not can_not
        should_not must_not may_not need_not has_not have_not could_not would_not no_longer avoid avoids avoiding
        avoided refrain forbid forbids forbidden prohibit prohibits prohibited banned ban disallow disallowed
        impossible no_one is_down prevent prevents dislike dislikes user_dislikes user_hates
        discouraged nothing nobody unable unsupported unnecessary stop_using steer_clear
        nicht nie niemals kein keine keinen pas jamais nunca não non niet nej inte не нет нельзя никогда ні
        nooit geen mai ikke aldrig ei nem nu değil tidak jangan không đừng""",
    "no": "no none neither except",
    "unless": "unless without",
    "skip": "skip skips skipped skipping omit omits omitted hidden_from out_of away_from",
    "not": "not",
    "instead": "instead_of rather_than in_place_of as_opposed_to",
    "over": "over",
    "prefer": """prefer prefers preferred favor favour favors favours choose chooses chose chosen pick picked
        user_prefers user_likes prefer_to opt_for go_with went_with stick_to stick_with""",
    "use": "use uses utilize leverage employ adopt rely_on live_in lives_in switch_to is",
    "and": "and",
    "always": "always",
    "from": "from",
    "to": "to",
    "reason": """because since so_that so_it so_they so_we so_you otherwise or_else due_to in_order to_avoid
        to_prevent to_ensure to_keep why or_it or_they or_you or_we because_of owing_to as_there
        as_it as_they as_this as_that reason rationale ,_as ,_which caused_by
        ._it ._this ._they ;_it ;_this ;_they :_it :_this :_they —_it —_this —_they -_it -_this -_they ,_it""",
    "before": "before prior_to ahead_of until",
    "after": "after only_after once only_once",
    "pause": "but however whereas instead although though so therefore if when whenever while",
}

UNITS = """
duration 0.001 ms millisecond; duration 1 s sec second; duration 60 min minute; duration 3600 h hr hour
duration 86400 d day; duration 604800 week; duration 2592000 month; duration 31536000 year
bytes 1 byte; bytes 1024 kb kib kilobyte; bytes 1048576 mb mib megabyte; bytes 1073741824 gb gib gigabyte
share 1 % percent; count 1000 k; count 1000000 million; count 1 x times
"""

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"

LABELS = """
step phase stage part task issue pr ticket item chapter section sprint milestone round tier option adr rfc
decision preference example case rule test note lesson attempt session week day figure table question goal
service worker queue shard cluster tenant server host machine instance replica partition rack zone region team
customer client user account module component job pipeline bucket topic channel device agent runner project group
convention entry fact record row column page slot lane bug incident migration error build area unit
"""

MEASURES = """
port version limit maximum minimum default timeout size length width height depth count level priority threshold
node python java go ruby php rust swift kotlin scala typescript dotnet jdk sdk api android ios ubuntu debian
return exit status code retry wait
"""

ACTIONS = """
run use handle hold own send store serve take keep fail start stop read write get provide support return contain
"""

PLACING = """
store host put place live locate keep write define declare set serialize encode format manage deploy implement done
express measure persist connect configure go name pin build serve base cut
"""

FAILING = "fail crash hang error reject"

REPORTS = "passed passing took ran today yesterday released measured completed finished"
