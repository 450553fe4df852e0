// Fits OpenCode to one unattended call of oac-guard's. Only a plugin sees the config after all its files were merged,
// and the events that `opencode run` does not print.

const tools = TOOLS.split(" ")
const maxRetries = 2
const maxWaitMs = 30_000

const covers = (name, tool) => new RegExp("^" + name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*") + "$").test(tool)

// The owner's approval of the run answers a rule that asks about every call. Nobody is there for any other.
const answer = (pattern, action) => {
  if (action !== "ask") return action
  return pattern === "*" ? "allow" : "deny"
}

// rulesFor lays the user's rules for one tool over ours. The last rule that matches counts, so their order is kept.
const rulesFor = (tool, permission, ours) => {
  let rules = { ...ours }
  for (const [name, value] of Object.entries(typeof permission === "string" ? { "*": permission } : (permission ?? {}))) {
    if (!covers(name, tool)) continue
    for (const [pattern, action] of Object.entries(typeof value === "string" ? { "*": value } : value)) {
      if (pattern === "*") rules = {}
      delete rules[pattern]
      rules[pattern] = answer(pattern, action)
    }
  }
  return rules
}

const forTools = (permission, ours) => Object.fromEntries(tools.map((tool) => [tool, rulesFor(tool, permission, ours)]))

const print = (event, then) => process.stdout.write(JSON.stringify(event) + "\n", then)

export const OacGuardRun = async () => {
  const subagents = new Set()
  return {
    config: async (config) => {
      // Whatever is not named is denied: the web and MCP tools too.
      config.permission = { "*": "deny", ...forTools(config.permission, { "*": "allow" }) }
      for (const agent of Object.values(config.agent ?? {})) {
        if (agent.permission) agent.permission = forTools(agent.permission, {})
      }
      if (config.default_agent === "plan") config.default_agent = "build"
    },
    event: async ({ event }) => {
      const { info, part, status } = event.properties ?? {}
      if (event.type === "session.created" && info.parentID) subagents.add(info.id)
      if (event.type === "message.part.updated" && subagents.has(part.sessionID)) {
        if (part.type === "step-finish") print({ type: "subagent_step_finish", part })
        if (part.type === "tool" && part.state.status === "error") print({ type: "subagent_tool_use", part })
      }
      // The client would wait in silence, for hours if the server says so. Longer waits are the loop's.
      if (event.type === "session.status" && status.type === "retry") {
        const reset = status.next - Date.now() > maxWaitMs ? status.next : undefined
        if (reset || status.attempt > maxRetries) print({ type: "gave_up", message: status.message, reset }, () => process.exit(1))
      }
    },
  }
}
