# Rules are tried in order and the first whose conditions all hold decides, so the vetoes come first. What no rule
# takes goes to the linear model in weights.txt. Patterns ignore case; docs/routing.md describes the conditions.
rules:
  - name: over-long
    kind: scaffold
    shape: over-long
  - name: not-a-claim
    kind: scaffold
    shape: lead-in|metadata|link
  - name: superseded-record
    kind: log
    shape: outdated
  - name: placeholder
    kind: scaffold
    text: '^\W*(?:[\w ]{1,30}:\W*)?(?:\[[^\]]*\]|<[^>]*>|\{[^}]*\}+|tbd|n/a|none(?: yet)?|no \w+(?: \w+){0,3} yet|_\([^)]*\)_)?\W*$'
    unless: '^[^[<{\n]*`'
  - name: unfilled-record
    kind: scaffold
    shape: record|file
    text: '^(?:\[[^\]\n]*\]|<[^>\n]*>)\n'
  - name: pointer
    kind: scaffold
    maxWords: 14
    text: '^(?:@[\w./-]+|https?://\S+|(?:last )?(?:updated|modified|reviewed)\W+(?:on )?\d.*|(?:// )?\.\.\. .*)$'
  - name: about-the-file
    kind: scaffold
    maxWords: 45
    text: '^\W*this (?:file|document|page|rule|index) (?:stores|contains|tracks|describes|documents|records|lists|provides|outlines|defines|captures|holds|serves)\b'
  - name: persona
    kind: trivia
    maxWords: 70
    text: '^\W*(?:you are|you''re|act as) an? (?:[\w/.+#-]+,? ){0,6}(?:expert|engineer|developer|assistant|programmer|architect|specialist)'
  - name: transcript
    kind: log
    text: '^\W*(?:[\d:T .Z-]{4,25}\W+)?(?:candidate\W*: *\W*(?:user|human|assistant|system|ai|reflections?|possible lasting truths)\b[^:\n]{0,20}:|candidate\W*:[\s\S]*\n\W*(?:confidence|evidence|recalls):|助手\**[:：]\W*(?:好的|收到|明白|抱歉)|(?:assistant|human|chatgpt|助手)[*\]]*(?: \([^)\n]*\))?[*\]]*[:：]\W+(?:\S+ ){3}|\[?(?:user|assistant)\] |(?:user|me|用户)\**[:：][\s\S]*\b(?:assistant|ai|claude|agent|bot|助手)\**[:：]|(?:user|ai|claude|codex|copilot|gemini|gpt|agent|bot)\**:\W+(?:I\b|you.re\b|great\b|perfect\b|sorry\b|certainly\b|of course\b|let me\b|can you|could you|please\b|why\b|what\b|how do|hey\b|ok(?:ay)?\b|thanks|sure\b|got it|done\b)|conversation info \(untrusted)'
  - name: chat-reply
    kind: log
    text: '^\W*(?:(?:got it|sure(?: thing)?|of course|certainly|great question|good catch|no problem|you''re (?:absolutely )?right)[!,.—]|[^\n]*(?:anything else(?: I can [\w ]+)?\?|let me know if you[^.\n]*[.!]|(?:would you like|do you want|want) me to [^?\n]*\?)\s*$)'
    unless: '\b(?:never|don''t|do not|avoid)\b'
  - name: job-log
    kind: log
    text: '^\W*(?:[\d:T .,Z+-]{4,32}\W+)?(?:(?-i:\[(?:INFO|DEBUG|TRACE|WARN|ERROR)\] (?!\W*(?:[Nn]ever|[Aa]lways|Do)\b)|(?:INFO|DEBUG|TRACE) +[\[a-z]|HEARTBEAT_OK\W*$|NO_REPLY\W*$)|\[?cron:[\w-]|system\W*: *\[|exec (?:completed|failed|finished) \(|(?:cron(?: job)?|job|heartbeat|run)\W+(?:[\w#./:-]+\W+){0,3}(?:started|finished|completed|succeeded|failed|exited)\W+(?:(?:at|in|after) \d|(?:with )?(?:exit|status|code|duration)\b))|^[\[(]?[\d:T .,Z+-]{8,32}\W+(?-i:INFO|DEBUG|WARN(?:ING)?|ERROR|FATAL)\b'
    unless: '\b(?:must|should|always|never|instead|fix|lesson|means)\b'
  - name: to-do
    kind: status
    shape: bullet|paragraph
    text: '^(?:\[[ x~-]\] |\W*(?:todo|wip|next steps?|blocked|in progress|open question)\W*:)'
    unless: '\b(?:because|root cause|caused by)\b'
  - name: passing-state
    kind: status
    maxWords: 9
    text: '^[\w ]{1,40} (?:is|are) (?:now |all |still |currently |back )?(?:green|red|passing|failing|done|in progress|blocked|merged|deployed|complete|up|down|running|online|offline|live|healthy|ready|working|stopped|connected|reachable|responding|up and running)(?: now| again| today| on \w+)?\W*$'
    unless: '\b(?:when|if|make|ensure|check|verify|until|unless|after|before|once|while|only|never|always|must)\b'
  - name: deadline
    kind: status
    maxWords: 20
    text: '\b(?:due|deadline)\b(?! to\b).{0,48}\b(?:20\d\d-\d\d-\d\d|(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|next week|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* \d)'
    unless: '\b(?:every|each|always|never|because|weekly|monthly|yearly)\b|`'
  - name: promise
    kind: status
    maxWords: 25
    shape: bullet|paragraph|file
    text: '^\W*(?:(?:(?:I|we)(?: have|''ve)? )?(?:promised|owe) |(?:(?:the|I|we|our|send|finish|submit|email)\b[^.\n]{0,80}\b(?:by|no later than) (?:the |next |this )?|(?:(?:told \w+ (?:that )?)?(?:I|we)(?:''ll|''d| will| would)|(?:don''t forget|remember|remind me|(?:I |we )?need) to)\b[^.\n]{0,80}\b)(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|eod|next (?:week|month)|end of (?:the )?(?:day|week|month|sprint|quarter)|20\d\d-\d\d-\d\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* \d\d?|\d\d?\w* (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*)\b)'
    unless: '\b(?:every|each|always|never|because|since|so|but|otherwise|daily|weekly|monthly|quarterly|yearly|until|when|if|was|were|had)\b|`'
  - name: reading
    kind: snapshot
    maxWords: 9
    text: '^[\w -]{1,40} (?:is|are|takes|has) (?:now |currently |at |about |around |~)*\d[\d,.]* ?(?:%|[kmg]i?b|lines|tests|files)\W*$'
    unless: 'limit|max|min|cap|budget|threshold|quota|target|default|floor|gate|chunk|buffer|page|heap|must'
  - name: user-story
    kind: status
    text: '^\W*(?:(?:user )?story\W{0,4}\d*\W+)?(?:as an? [^,\n]{2,60},?\W* I(?: want| need| would like|''d like| can)\b|given an? [^\n]{3,80},\W* when [^\n]{3,80},\W* then )'
  - name: one-machine
    kind: snapshot
    maxWords: 8
    text: '^[\w *-]{2,40}(?::| is| at| in)\W*(?:~|\$HOME|/Users|/home|[A-Z]:)[/\\]\S*$'
  - name: change-without-cause
    kind: log
    shape: bullet|paragraph
    text: '^(?:\w{1,3}\d: )?(?:added|created|updated|implemented|refactored|renamed|bumped|merged|released|deployed|wrote|ran|scanned|corrected|finished|completed|redesigned|reorganized) '
    unless: '\b(?:because|since|so|due|otherwise|cause[ds]?|prevents?|avoids?|must|never|always|instead|should|but|after|was|were|is|are|fix(?:e[ds])?)\b'
  - name: folder-tree
    kind: trivia
    shape: code
    text: '[├└]─'
  - name: bare-command
    kind: scaffold
    maxWords: 4
    shape: bullet|paragraph|code|file
    text: '^(?:`[^`]+`|```\w*\n[^\n#]*\n```|(?:npm|pnpm|yarn|make|cargo|pytest|git)(?: (?:run )?[\w:.-]+)?)\W*$'
  - name: single-word
    kind: scaffold
    text: '^\W*[a-z][\w.+#-]*\W*$'
    unless: '[^\x00-\x7f]'

  - name: out-of-scope
    kind: non-goal
    heading: '^\W*(?:non-?goals?|out of scope|not in scope)\b'
  - name: problem-and-fix
    kind: failure
    shape: record|file|bullet|paragraph
    fields: '\b(?:vulnerability|root cause|symptoms?|what went wrong|bug)\b|\b(?:problem|issue|error)\b.*\b(?:fix|solution|resolution)'
  - name: decision-record
    kind: decision
    shape: record|file|bullet|paragraph
    fields: '\bdecision\b.*\b(?:why|reason|rationale|consequence|alternatives)|context.*decision'
  - name: runbook
    kind: procedure
    shape: steps
    heading: '^(?!.*(?:next|remaining|reproduc|taken)).*(?:checklist|runbook|procedure|how to|\bsteps\b|手順|步骤)'
    unless: '\[x\]'
  - name: standing-order
    kind: governance
    maxWords: 60
    text: '^\W*(?:from now on\b|(?:going forward|henceforth)\b.*\b(?:plan|ask|asking|summary|reply|answer|me|the user)\b|(?:always )?ask (?:me |the user )?(?:first|before|for (?:confirmation|approval|permission))\b)'
    unless: '`'
  - name: rule-for-the-agent
    kind: governance
    maxWords: 60
    text: '^\W*(?:(?:new|standing) )?(?:rule|instruction)s? (?:for|to|in) \W*(?:steering|(?:agents|claude|gemini|soul)(?:\.md)?|the assistant|the agent|myself|me)\b[^:\n]{0,8}:'
  - name: we-decided
    kind: decision
    maxWords: 40
    shape: bullet|paragraph
    text: '^\W*we (?:have )?(?:decided|chose|settled on|opted)\b'
    unless: '\b(?:today|tomorrow|for now|this (?:week|sprint)|next (?:week|sprint))\b'
  - name: watch-for
    kind: risk
    maxWords: 60
    text: '^\W*(?:watch (?:out )?for|look out for|beware of|be careful (?:about|of)|keep an eye on|be on the lookout for|risk\W*:)'
  - name: any-project
    kind: principle
    maxWords: 80
    text: '^\W*(?:(?:(?:this )?(?:holds|applies|true) )?(?:in|on|for|to|across) (?:any|every|all) (?:projects?|codebases?|repos?|repositor(?:y|ies)|languages?|systems?)|as a general (?:rule|principle)|whatever the (?:project|language|stack))[,:]'
  - name: follow-the-record
    kind: convention
    maxWords: 30
    text: '^\W*(?:always )?(?:follow|obey|consult|read|check) \W*(?:the )?\W*(?:[\w./-]+\.mdx?|ADR[- ]?\d+)\b.*\b(?:when|whenever|before|for any|for all) '
  - name: steps-to-do
    kind: procedure
    text: '^\W*(?:how )?to (?!do\b|reproduce|avoid|note|remember|check|fix|be\b)[^:\n]{2,80}:[* ]*\n(?:- |1\. )[^\n]*\n'
    unless: '\[[x ]\]'
  - name: own-mistake
    kind: correction
    text: '^\W*(?:I (?:wrongly|mistakenly|incorrectly|tend to|assumed)|my mistake)\b'

# Each list is one feature of the model, and fires on any of its words or pairs of words. Train again after a change.
cues:
  duty: must, always, should, shall, required, mandatory, prefer, 必须, 始终, 必ず, 需要
  ban: never, don't, do not, avoid, must not, forbidden, prohibited, 禁止, 不要, 不得, 避免
  location: lives, live in, located, defined in, stored in, found in, configured in, port, endpoint, url, env var, owner, owned by
  platform: windows, macos, linux, safari, chrome, firefox, ios, android, docker, bash, powershell, git, npm, python, node, sqlite, postgres, browser, compiler, shell
  mechanism: returns, throws, treats, reads, rewrites, translates, converts, drops, swallows, rejects, strips, caches, truncates, overwrites, resolves, becomes, discards, resets
  repair: fixed, fix, resolved, solved, workaround, root cause, 修复, 解决, 修正
  contrast: instead, rather than, over, not, except, unless, without
  cause: because, since, otherwise, caused, causes, causing, cause, due to, so that, so, therefore, hence, reason, 因为, 导致, 原因, ため
  breakage: failed, fails, failing, failure, broke, broken, breaks, crash, crashed, crashes, bug, leak, leaked, hang, hangs, hung, deadlock, regression, flaky, outage, corrupt, corrupted, vulnerability, 失败, 报错, 失敗
  surprise: silently, unexpectedly, actually, even though, even when, even if, despite, ignores, doesn't, does not, cannot, can't, won't, gotcha, quirk, beware, turns out, by default
  choice: chose, chosen, decided, decision, picked, opted, rejected, trade-off, tradeoff, intentional, intentionally, deliberately, by design, on purpose, in favor, in favour, settled
  now: currently, current, now, today, yesterday, tomorrow, yet, still, so far, as of, latest, recently, this session, this week, this sprint, at present, 目前, 当前, 現在
  progress: done, completed, complete, pending, in progress, blocked, waiting, todo, next, planned, remaining, wip, merged, shipped, uncommitted, phase, milestone, awaiting, ready, 完成, 完了, 已完
  measure: coverage, passing, passed, tests pass, total, lines, kb, mb, loc, count, score, average, took, takes
  limit: at most, at least, under, limit, limited, maximum, minimum, max, min, cap, capped, budget, threshold, exceed, no more, timeout, up to
  vague: appropriate, appropriately, proper, properly, meaningful, descriptive, clean, clear, readable, readability, maintainable, maintainability, best practices, comprehensive, efficient, robust, consistent, consistently, gracefully, good, quality, modern, simple, concise, thorough, thoroughly, scalable, focused, principles, where possible, wherever possible, whenever possible, where helpful, where appropriate, edge cases, better, when possible, when needed, as needed, when necessary, effectively, modular, reusable, optimal, secure
  conduct: the user, user wants, user prefers, ask, asks, asked, asking, confirmation, approval, respond, reply, replies, answer, answers, explain, apologize, unasked, guess, summarize, propose, suggest, clarify, unsure, assistant, 回复, 询问, 确认, 回答
  agent: claude, codex, copilot, cursor, agent, agents, session, subagent, ai
  danger: risk, risky, could, might, may, watch, fragile, if ever, weakness, unbounded, single point, eventually, someday
  gain: worked, works well, paid off, improved, improves, improvement, faster, speedup, reduced, cut, saved, yielded, halved, gain, effective, throughput
  purpose: goal, goals, purpose, mission, audience, target users, matters, priority, aims, vision, exists to
  deferral: out of, scope, non-goal, will not, not support, no plans, deferred, not planned
  manual: users need, users must, users should, tell users, customers, user guide, end users, faq, manual
  wiring: flows, layer, layers, owns, talks, calls, consumes, publishes, subscribes, pipeline, routes, delegates, wraps, through
  naming: camelcase, pascalcase, snake_case, kebab-case, upper_snake_case, prefix, suffix, lowercase, uppercase, indentation, spaces, tabs, quotes, semicolons
  itself: this file, this document, this rule, this directory, these rules, see, refer, below, above, index, template
  first-person: i, my, me, i'm, i've

# The same for the words of the headings above a memory, and of its file's name.
places:
  history: recent changes, changes, changelog, completed, done, accomplished, what works, history, worked on, work log, activity, commits, milestones, updates, achievements, implemented, this session, files modified, files changed, delivered, shipped, progress, 完成, 変更, 进度
  present: status, current, focus, next, next steps, todo, to do, to-do, open, pending, in progress, left to, remaining, backlog, roadmap, plan, planned, blockers, upcoming, follow-ups, followups, handoff, tasks, active context, wip, future, 待办, 下一步, 当前
  daily: _date, today, daily, session, yesterday
  inventory: tech stack, stack, technologies, technology, structure, layout, directory, directories, features, dependencies, overview, languages, frameworks, tooling, about, 技术栈, 结构, 概述, 構成
  figures: metrics, stats, statistics, results, coverage, versions, benchmarks, numbers
  index: index, contents, see also, related, links, resources, references, available rules, further reading, template, format
  rules: rules, conventions, convention, style, naming, standards, guidelines, formatting, patterns, constraints, requirements, policy, instructions, 规范, 规则, 規約, ルール
  platitudes: best practices, principles, general, quality, philosophy, benefits, advantages, performance, mindset, clean
  lessons: lessons, lesson, learnings, learned, gotchas, gotcha, pitfalls, traps, quirks, caveats, troubleshooting, mistakes, errors, bugs, incidents, limitations, known issues, workarounds, 教训, 踩坑
  choices: decisions, decision, adr, rationale, trade-offs, choices, 决策
  design: architecture, design, data flow, system, internals, layers, components, how it, 架构
  lookup: commands, command, reference, environment, configuration, config, setup, endpoints, ports, key files, paths, scripts, api, cheatsheet, variables, 命令
  conduct: communication, behavior, behaviour, collaboration, preferences, assistant, agent, interaction, responses, tone, approval, ai, working style, workflow
  purpose: purpose, goals, goal, vision, mission, why this, product, audience, success criteria, who, brief, priorities
  steps: steps, checklist, how to, procedure, runbook, process, release, adding
