package infer

import "sync"

// Pieces of the patterns.
const (
	// Where an imperative can stand.
	clause = `(?:^|[.;:,]\s+|\s(?:and|then|\+|—|–)\s+)`
	// Where a noun phrase ends.
	phraseEnd = `(?:\s*$|\s*[.,;:(—–+]|\s+(?:-|and|for|to|in|of|from|that|which|with|so|as|into|using|showing|at|on|under)\s)`
	// The rest of a clause, code spans included.
	toClauseEnd = "(?:`[^`]*`|[^;.\n`]|\\.\\S)*"
	// Up to four words that only qualify a noun. Those of two letters, and a few others, would start a new phrase.
	qualifiers = `(?:(?:[^\s,;]{5,}|the|all|old|its|any|unit|e2e|api|cli|two|dead|v\d|\S*(?-i:[A-Z_/])\S*)\s+){0,4}?`
	tests      = `(?:tests?(?: (?:files?|suites?|cases?))?|specs|assertions|\S*(?:_test\.\w+|\.test\.\w+|\.spec\.\w+|test_\w+\.py)\S*|` + "`?" + `(?-i:Test[A-Z])\w+` + "`?)"
	sourceFile = `\S+\.(?:go|[cm]?[jt]sx?|py|rs|rb|java|kt|swift|c|cc|cpp|cs|php|sh)\b`
	remove     = `(?:remove|delete|drop|retire|rip out|rewrite)`
	build      = `(?:add|implement|write|create|build an?|update|document|refactor|remove|delete|rename|move|wire|migrate|set up|configure|fix (?:the|a)|make (?:it|them|the))\s`
	suite      = `(?:(?:the|all|full|whole|entire|existing|final|complete|unit|integration|e2e|and)\s+)*` +
		`(?:tests|test suites?|suite|checks|linters?|lint|build|regression(?: tests| suite)?|type ?check)`
)

type ruleSet struct {
	negation, builds, buildsMore               rule
	review, reviewWave, fixesFindings, checks  rule
	red, redSection, namesTests, green         rule
	changesTests, removesCode, deletesFile     rule
	looksAt, visual, notVisual, manual, byHand rule
}

var rules = sync.OnceValue(func() *ruleSet {
	return &ruleSet{
		negation:   newRule("no|n't|n’t|never|without|avoid|if ", `\b(?:not|no|never|without|avoid|if)\b|n['’]t\b`),
		builds:     newRule(" ", clause+build),
		buildsMore: newRule("and |then |+ ", `\s(?:and|then|\+)\s+(?:add|implement|create|build)\s`),

		review: newRule("review|audit", `^(?:(?:final|independent|code|security|peer|quality)\s+)+(?:review|audit)(?:\s*$|\s+of\s|\s*[(:—–])`+
			`|^review(?:\s*$|\s+(?:the |all )?(?:changes|diff|code|implementation|work|branch)`+phraseEnd+`)`),
		reviewWave: newRule("wave", `^final verification wave`),
		fixesFindings: newRule("finding|🔴|🟡|review", `^(?:address|fix|resolve|apply|close)\s+(?:(?:all|any|every|each|the|open|red|yellow|and|critical|code)\s+)*`+
			`(?:(?:review(?:ers?'?s?'?)?\s+)?findings?\b|🔴|🟡|review(?:er)? (?:comments|feedback|issues)|(?:issues|feedback|comments) (?:from|found in|raised in) (?:the )?(?:\S+ )?review)`),
		checks: newRule("verif|confirm|run|ensure|sure|check|final|full|smoke|execute|validat|regression", `^(?:\[\w+\]\s*|\S*\d\S*:\s+|(?:final )?checkpoint\W+)?(?:`+
			`(?:re-?)?run\s+`+suite+`(?:\s*$|\s*[.,:(]|\s+(?:and|to (?:verify|confirm|check))\s)`+
			`|(?:re-?)?run\s+`+"`[^`]*(?:test|lint|vet|check)[^`]*`"+`(?:\s*$|\s*[.,(]|\s+(?:and|to (?:verify|confirm|check))\s)`+
			`|(?:verify|confirm|check|ensure|make sure)\s+(?:that\s+)?`+suite+`\s+(?:still\s+)?(?:pass|passes|(?:is|are) (?:green|clean))\b`+
			`|(?:verify|confirm|validate|check)\s+(?:the |all )?(?:acceptance criteria|green baseline|baseline|no regressions)\b`+
			`|(?:verify|confirm)\s[^.;]{0,60}\b(?:works|still \w+|(?:is|are) unchanged)\s*(?:$|[.;(])`+
			`|(?:run|execute|validate)\s+(?:the )?quickstart`+
			`|(?:final|full)\s+(?:verification|validation|regression|gate|checks?|qa)(?:\s*$|\s*[(:+—–]|\s+(?:of|and|test run|run|pass)\b)`+
			`|(?:manual )?smoke[ -]test\s*$)`),

		red: newRule("fail|red", `^(?:write|add|create)\s+(?:(?:a|an|the|new|one)\s+)*failing\s+(?:\S+\s+){0,3}?tests?\b`+
			`|\bobserved? (?-i:RED)\b|(?-i:\bRED tests?\b|^RED\b\s*[:—–-]|[(\[]RED[)\]])`+
			`|^(?:write|add|create)\s[^.;]*\btests?\b.{0,120}\b(?:(?:must|should|expected to|will) fail (?:first|initially|for now|until|before)\b|(?:ensure|confirm|verify|watch) (?:that )?(?:they|it|them) fails?\s*(?:$|[.)]|first))`),
		redSection: newRule("fail", `(?:ensure|confirm|verify) (?:that )?they fail|tests? (?:must|should) (?:be written and (?:must )?)?fail (?:first|before)|must be observed failing`),
		namesTests: newRule("test", `^(?:(?:write|add|create)\s+)?(?:[\w-]+\s+){0,2}tests?\s+(?:for|in|of|that)\s`),
		green: newRule("implement|fix|make|green|get ", clause+`(?:step \d+\W+)?(?:then\s+)?(?:implement\b|fix (?:it|the|them)\b|(?:make|get|turn)\s[^.;]{0,30}\b(?:pass|green)\b|(?:write|add) (?:the )?(?:minimal )?implementation)`+
			`|(?-i:\bGREEN\b)`),

		changesTests: newRule("test|spec|assertion", clause+`(?:`+
			`(?:`+remove+`|replace|port|convert|migrate)\s+`+qualifiers+tests+phraseEnd+
			`|`+remove+`\s[^.;]{1,80}\s(?:and|with|including)\s+(?:all )?(?:its|their)\s+(?:\w+ )?tests?\b`+
			`|(?:update|adjust|change|adapt)\s+(?:the |all )?(?:existing|old|outdated|affected)\s+`+qualifiers+tests+phraseEnd+
			`|(?:update|adjust|change|adapt)\s+`+qualifiers+tests+`\s+(?:to (?:match|expect|reflect)|for the new|accordingly)`+
			`|(?:widen|relax|loosen)\s+(?:the )?assertions)`),
		removesCode: newRule("remove|delete|drop|retire|rip out|rewrite", `(?:^(?:\S*\d\S*:\s+)?|\s(?:and|then)\s+)`+remove+`\s+(?:`+
			`(?:the |its )?(?:(?:unused|dead|old) )?(?:(?:function|method|class|helper|module) \S+|\S+\(\))|`+
			`(?:the |all )?(?:legacy|deprecated|obsolete)\s+\S+|support for\s+\S+`+
			`|(?:the|old|unused|dead)\s+`+qualifiers+`(?:functions?|methods?|modules?|packages?|class(?:es)?|endpoints?|(?:sub)?commands?|flags?|features?|support|api|components?|helpers?|code|implementation)`+phraseEnd+
			"|`?"+`(?:[\w.]+\(\)|`+sourceFile+`))`),
		deletesFile: newRule("delete:|remove:", `^(?:delete|remove):\s+`+sourceFile+"`?"),

		looksAt: newRule("screenshot|browser", `\b(?:captur\w+|takes?|attach\w*)\s+(?:an? |the )?screenshots?\b|^(?:an? )?screenshots?\s+(?:of|shows?|showing)\b|^verify in (?:the )?browser`),
		visual: newRule("page|modal|dialog|sidebar|navbar|button|screen|dashboard|ui|dark |tooltip|dropdown", `\b(?:(?:landing|home|settings|login|sign-?up|sign-?in|profile|checkout|pricing|about|admin|overview|detail|search|job|status)[ -]?(?:page|screen)`+
			`|\S+ (?:modal|dialog|sidebar|navbar|button|tooltip|dropdown|(?-i:UI))|web dashboard|dark (?:mode|theme))(?: toggle| component)?`+phraseEnd),
		notVisual: newRule(" ", `\b(?:api|endpoints?|routes?|cli|tui|terminal|tests?|docs?|document\w*|readme|schemas?|models?|backend|server|handlers?|database|config|flag|option|`+
			`scrap\w+|crawl\w*|fetch\w*|pars\w+|cache|log|remove|delete|rename|refactor|research|spec|plan|dependenc\w+|install|upgrade|without)\b|\.(?:go|py|rs|md|txt|sh)\b`),

		manual: newRule("manual|human|by hand|deploy|publish|release|secret|key|token|owner|approval|sign-off", `(?:`+
			`^(?:step \d+\W+)?(?:[(\[](?:manual|human)[)\]]|manual(?: step)?:|manual (?:smoke[ -]test|smoke|test|testing|verification|check|qa|review)(?:\s*$|\s*[:(—–-]|\s+(?:of|in|on|with)\s)`+
			`|manually (?:verify|test|check|confirm|review|inspect|approve)\s|ask the owner\s|(?:get|obtain|wait for) (?:\w+ )?(?:approval|sign-off) from\s)`+
			`|^[^.;]*\S\s+[(\[](?:manual|manual step|by hand)[)\]]\s*$`+
			`|(?:^|[.;]\s+|\sthen\s+)(?:deploy|publish|release)\s+(?:(?:it|the \w+|v?\d\S*)\s+)?(?:to|on)\s+(?:production|prod|staging|vercel|netlify|heroku|fly\.io|aws|npm|pypi|crates\.io|the app store)\b`+
			`|^(?:obtain|request|get|generate|create|rotate)\s+(?:an?|the)\s+(?:\w+ ){0,2}(?:api key|token|secret)s?\s+(?:in|from|at)\s+the\s+(?:\w+ ){0,2}(?:dashboard|console|portal)`+
			`)`+toClauseEnd),
		byHand: newRule("manual|by hand", `^(?:manual(?:ly)?|by hand)\b`),
	}
})
