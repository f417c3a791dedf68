// Runs one turn of Cursor's local runtime in the current folder.
import { Agent, JsonlLocalAgentStore } from "@cursor/sdk";

const store = new JsonlLocalAgentStore(`${process.env.HOME}/store`);
const local = { cwd: process.cwd(), settingSources: ["project", "user", "mdm"], store };
if (process.env.SANDBOX) local.sandboxOptions = { enabled: true };
const agent = await Agent.create({ apiKey: "dummy-key", model: { id: "mock-model" }, local });
const run = await agent.send("go");
console.log(JSON.stringify(await run.wait()));
process.exit(0);
