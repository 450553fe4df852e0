// oac-guard's hook for OpenCode. `oac-guard uninstall --host opencode` removes this file.
import { spawnSync } from "node:child_process"

const program = PROGRAM

export const OacGuard = async ({ directory }) => {
  const tell = (hook_event_name, call, more) => {
    const event = { hook_event_name, cwd: directory, session_id: call.sessionID, tool_name: call.tool, tool_use_id: call.callID, ...more }
    const { status, stdout, stderr } = spawnSync(program, ["hook", "--host", "opencode"], { input: JSON.stringify(event), encoding: "utf8", timeout: 10000 })
    if (status === 2) throw new Error(stderr)
    return JSON.parse(stdout || "{}").hookSpecificOutput?.additionalContext
  }
  // OpenCode has no place for a word before a call, so it goes with the call's output.
  const pending = new Map()
  tell("SessionStart", {})
  return {
    "tool.execute.before": async (call, { args }) => {
      pending.set(call.callID, tell("PreToolUse", call, { tool_input: args }))
    },
    "tool.execute.after": async (call, result) => {
      const words = [pending.get(call.callID), tell("PostToolUse", call, { tool_input: call.args, tool_response: result?.output })]
      pending.delete(call.callID)
      for (const word of words) if (word && result) result.output += "\n\n" + word
    },
  }
}
