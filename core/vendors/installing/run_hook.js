// Runs the hook's command with a payload as JSON, and gives what it prints. It rejects unless that exits 0.
import { spawn } from "node:child_process";

function runHook(command, payload, limit, signal) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(payload);
    // With `exec`, stopping the child stops the hook, which then withdraws its call.
    const child = spawn("/bin/sh", ["-c", `exec ${command}`], { signal });
    // A frozen hook may never close its pipes, so nothing waits for that.
    const timer = limit && setTimeout(() => (reject(new Error("it took too long")), child.kill("SIGKILL")), limit);
    const output = [];
    const errors = [];
    child.stdout.on("data", (chunk) => output.push(chunk));
    child.stderr.on("data", (chunk) => errors.push(chunk));
    child.stdin.on("error", () => {}); // The exit code says more than a broken pipe.
    child.on("error", (error) => (clearTimeout(timer), reject(error)));
    child.on("close", (code, stopped) => {
      clearTimeout(timer);
      if (code === 0) return resolve(Buffer.concat(output).toString());
      const stderr = Buffer.concat(errors).toString().trim();
      reject(Object.assign(new Error(stderr.slice(-300) || `ended with ${stopped ?? code}`), { code, stderr }));
    });
    child.stdin.end(input);
  });
}

function couldNotRun(error) {
  return `Denied because the sofagent-tui gate could not run: ${error.message}`;
}
