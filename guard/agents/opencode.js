// Written by `guard init`, and removed by `guard uninstall`.
// It puts each tool call and result to the guard, and decides nothing. Any failure throws, which stops the call.
import { execFile } from "node:child_process";

const COMMAND = "@COMMAND@";

export const Guard = async ({ client, directory }) => {
  const parents = {};
  const ask = (event) => async (input, output) => {
    const status = input.tool.includes("_") ? await client.mcp.status().catch(() => null) : null;
    const servers = status?.data ? Object.keys(status.data) : null;
    const payload = { hook_event_name: event, cwd: directory, input, output, servers, parent: parents[input.sessionID] };
    const text = await new Promise((resolve, reject) => {
      const options = { cwd: directory, timeout: 30000, maxBuffer: 2 ** 28 };
      const hook = execFile("/bin/sh", ["-c", COMMAND], options, (error, stdout, stderr) =>
        error ? reject(new Error(stderr || "guard: the hook gave no verdict; run guard doctor")) : resolve(stdout),
      );
      hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
    const reply = JSON.parse(text);
    if (reply.decision) throw new Error(reply.reason);
    Object.assign(output, reply.output);
  };
  return {
    "tool.execute.before": ask("tool.execute.before"),
    "tool.execute.after": ask("tool.execute.after"),
    event: async ({ event }) => {
      const session = event.type === "session.created" && event.properties.info;
      if (session?.parentID) parents[session.id] = session.parentID;
    },
  };
};
