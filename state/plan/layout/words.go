package layout

// roleWords are the words that give a heading its role, in lower case and without punctuation. A plural in "s" is implied.
// Those of a row with opens count only at the heading's start, so that "Input validation" is not a list of checks.
var roleWords = []struct {
	role  Role
	opens bool
	words string
}{
	{Work, false, `implementation, step, change, task, subtask, todo, to do, plan, phase, roadmap, milestone, stage, fix, fixes, work,
		work item, action item, approach, solution, breakdown, execution, backlog, edit, modification, slice, phasing, workstream,
		implementation unit, action, subtarefa, subtarea, implementacji, шагов, koraci, implementacije,
		umsetzung, implementierung, schritte, aufgaben, änderungen, vorgehen, umsetzungsplan, umsetzungsschritte, phasen,
		étape, tâche, implémentation, mise en œuvre, changement, paso, tarea, cambio, implementación, fase, etapa,
		passo, tarefa, implementação, mudança, alterações, plano, implementazione, passi, modifiche, fasi, attività, stappen, taken,
		шаги, задачи, реализация, реализации, этапы, план, изменения, kroki, zadania, adımlar, görevler, các bước, langkah,
		步骤, 步驟, 任务, 任務, 实施, 實施, 实现, 實作, 改动, 修改, 变更, 计划, 方案, 阶段, 実装, 手順, タスク, 変更, 作業, ステップ,
		구현, 단계, 작업, 변경, 계획, 태스크`},
	{Order, false, `order, sequence, sequencing, reihenfolge, umsetzungsreihenfolge, ordre, orden, ordem, порядок, 顺序, 順序, 순서`},
	{Files, false, `file, dateien, fichier, archivo, arquivo, файлы, 文件, 檔案, ファイル, 파일`},
	{Background, false, `context, background, overview, summary, goal, objective, purpose, motivation, problem, problem statement,
		root cause, root cause analysis, current state, analysis, finding, discoveries, research, requirement, assumption, constraint,
		principle, decision, decision log, rationale, trade off, tradeoff, alternative, option, risk, risks and mitigation, mitigation,
		consideration, question, note, reference, appendix, glossary, benefit, edge case, example, prerequisite, table of content,
		content, rollback, lesson, retrospective, outcome, change log, changelog, history, how it works, why, data flow, user flow,
		introduction, conclusion, scope, architecture, timeline, estimate, user stories, status, source, current behavior, key insight,
		diagnosis, diagram, ゴール, przegląd, 备注,
		kontext, ziel, ziele, hintergrund, risiken, übersicht, entscheidungen, contexte, objectif, risque, résumé, décision,
		contexto, objetivo, riesgo, resumen, decisiones, risco, resumo, visão geral, decisões, contesto, obiettivo, rischi,
		контекст, цель, цели, риски, обзор, проблема, вопросы,
		背景, 目标, 目標, 目的, 概述, 概要, 风险, 風險, 现状, 現状, 问题, 决策, 注意, 参考, 原因, 原则, 需求, 总结, リスク, 課題, 要件, 前提,
		배경, 목표, 목적, 개요, 리스크, 위험, 현황, 참고, 원인, 요약, 결정`},
	{Tests, true, `test, testing, unit test, test coverage, test case, tests to add, prueba, teste, тесты, тестирование, 测试, 測試, テスト, 테스트`},
	{Checking, true, `verification, verify, verified, validation,
		validation and acceptance, acceptance, qa, manual test, manual testing, test plan,
		how to test, smoke test, testing checklist, test checklist, expected result, expected behavior, expected outcome,
		verifikation, verifizierung, vérification, verificación, validación, verificação, validação, verifica, verificatie, weryfikacja,
		проверка, верификация, doğrulama, 验证, 驗證, 検証, 動作確認, 確認, 검증`},
	{Criteria, true, `success criteria, acceptance criteria, exit criteria, completion criteria, done criteria, success metric,
		definition of done, done checklist, self review checklist,
		final checklist, review checklist, exit checklist, verification checklist, validation checklist, qa checklist,
		acceptance checklist, completion checklist, manual test checklist, manual testing checklist, done when,
		akzeptanzkriterien, erfolgskriterien, abnahmekriterien, critères d acceptation, critères de succès, criterios de aceptación,
		criterios de éxito, critérios de aceitação, critérios de aceite, critérios de sucesso, критерии готовности, критерии приёмки,
		критерии приемки, 验收, 驗收, 完成标准, 成功标准, 受け入れ基準, 受け入れ条件, 完了条件, 완료기준, 완료조건, 성공기준, 수용기준`},
	{LeftOut, true, `out of scope, not in scope, non goal, post completion, must not, what we re not doing, what we are not doing,
		open question, what not, fuera de alcance, fora de escopo, hors périmètre, 非目标, スコープ外, 対象外`},
	{Background, true, `future, follow up, later, deferred`},
	{EveryCheck, true, `validation command`},
	{ClosingChecks, true, `verification command`},
	{ClosingWave, true, `final verification wave`},
}

// qualifierWords may stand before the words that open a heading, as in "Manual verification".
const qualifierWords = `manual, automated, final, overall, end, to, post, implementation, how, key, the, new, proposed, detailed,
	open, executive, design, critical, plan, phase, and, of, by, for, de, d, y, e, et, und, и, suggested, recommended, code, concrete,
	add, or, touch, changed, modified, important, важные, ключевые, required, planned, modify, create, next, remaining`

// stepWord is what the word before a number says of a series.
type stepWord uint8

const (
	unknownWord stepWord = iota
	notWork              // "Option 2"
	namesWork            // "Phase 2"
	namesTask            // "Task 2", which is a unit even inside a phase
)

var stepWords = [...]string{
	notWork: `option, alternative, approach, risk, decision, question, example, scenario, case, test, test case, use case, edge case,
		appendix, figure, table, finding, requirement, principle, pattern, flow, version, goal, criterion, attempt, session,
		section, chapter, rule, layer, hypothesis, cause, root cause, pitfall, adr, fr, nfr, req, ac, sc, tc, q, v, opción, opção, вариант, 方案, 案`,
	namesWork: `step, phase, stage, milestone, part, wave, sprint, slice, batch, chunk, pr, commit, change, fix, story, user story,
		pass, feature, issue,
		ticket, item, work item, work package, wp, workstream, track, unit, epic, week, day, priority, subtask, todo, action, bug,
		woche, semaine, semana, vecka, неделя, korak, partie,
		schritt, etappe, meilenstein, aufgabe, teil, étape, etape, tâche, lot, paso, fase, etapa, tarea, hito, passo, tarefa, parte,
		stap, taak, steg, trin, vaihe, krok, etap, faza, zadanie, fáze, adım, aşama, faz, görev, bước, giai đoạn, langkah, tahap,
		шаг, этап, фаза, задача, крок, етап, βήμα, שלב, الخطوة, المرحلة, चरण,
		步, 步骤, 步驟, 阶段, 階段, 任务, 任務, 部分, 改动, ステップ, フェーズ, タスク, 段階, 手順, 단계, 작업, 태스크`,
	namesTask: `task, iteration`,
}
