export function killServer(pid: number): void {
  process.kill(pid, 'SIGKILL');
}
