import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { StdioSpec } from '../../config/server-plan.ts';
import { messageOf } from '../../contract/problem.ts';
import type { Collection } from '../../store/store.ts';
import { childEnvironment } from './child-environment.ts';
import { endProcesses } from './end-processes.ts';
import { launch } from './launch.ts';
import { familyOf, type ProcessEntry, type ProcessIdentity, readProcessTable } from './process-table.ts';

export interface Child {
  process: ChildProcessWithoutNullStreams;
  /** Resolves once its whole tree is gone. */
  stop(): Promise<void>;
}

interface ChildRecord {
  /** The gateway or command that started it. */
  owner: ProcessIdentity;
  family: ProcessIdentity[];
}

const EOF_GRACE_MS = 500;
const identify = ({ pid, started }: ProcessIdentity): ProcessIdentity => ({ pid, started });

/** Starts servers' processes, and keeps a record of them so that a later start can end what a crash left behind. */
export class Children {
  readonly #families = new Map<number, ProcessIdentity[]>();
  #owner: Promise<ProcessIdentity | undefined> | undefined;
  #swept: Promise<void> | undefined;
  #reading: Promise<ProcessEntry[]> | undefined;

  constructor(
    readonly records: Collection<ChildRecord>,
    readonly environment: () => Promise<NodeJS.ProcessEnv>,
    readonly warn: (message: string) => void,
  ) {}

  async start(spec: StdioSpec): Promise<Child> {
    await this.#swept;
    const child = await launch(spec, childEnvironment(await this.environment(), spec.env, process.platform));
    child.on('error', (error) => this.warn(`${spec.command} failed: ${error.message}`));
    const pid = Number(child.pid);
    const recorded = readProcessTable(pid).then((table) => {
      this.#families.set(pid, table.filter((entry) => entry.pid === pid).map(identify));
      return this.#save(pid);
    });
    let stopping: Promise<void> | undefined;
    return { process: child, stop: () => (stopping ??= recorded.then(() => this.#stop(child, pid))) };
  }

  /** Notes the processes that launchers such as npx have started, which may outlive them. */
  async survey(): Promise<void> {
    if (this.#families.size === 0) return;
    const table = await this.#table();
    for (const [pid, known] of this.#families) {
      const family = familyOf(table, known).map(identify);
      if (family.every((member) => known.some((one) => one.pid === member.pid))) continue;
      this.#families.set(pid, family);
      await this.#save(pid);
    }
  }

  /** Ends the children of a gateway that is gone. New ones wait for that, as the old may hold a port or a lock. */
  sweep(): void {
    this.#swept = this.#endAbandoned();
  }

  async #endAbandoned(): Promise<void> {
    const records = this.records.entries();
    if (records.length === 0) return;
    const table = await readProcessTable();
    const runs = (owner: ProcessIdentity) =>
      table.some(({ pid, started }) => pid === owner.pid && started === owner.started);
    const abandoned = records.filter(([, { owner }]) => !runs(owner));
    await endProcesses(abandoned.flatMap(([, { family }]) => family));
    for (const [key] of abandoned) this.#write(() => this.records.delete(key));
  }

  async #stop(child: ChildProcessWithoutNullStreams, pid: number): Promise<void> {
    // Before anything ends, while those that left the group can still be traced to their parents.
    await this.survey();
    child.stdin.end();
    if (child.exitCode === null && child.signalCode === null) {
      await once(child, 'exit', { signal: AbortSignal.timeout(EOF_GRACE_MS) }).catch(() => {});
    }
    await endProcesses(this.#families.get(pid) ?? [], process.platform === 'win32' ? undefined : pid);
    child.kill('SIGKILL');
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    this.#families.delete(pid);
    this.#write(() => this.records.delete(`${process.pid}/${pid}`));
  }

  /** Servers start and stop in crowds, and one reading serves a whole crowd. */
  #table(): Promise<ProcessEntry[]> {
    this.#reading ??= new Promise((resolve) => setTimeout(resolve, 10)).then(() => {
      this.#reading = undefined;
      return readProcessTable();
    });
    return this.#reading;
  }

  async #save(pid: number): Promise<void> {
    this.#owner ??= readProcessTable(process.pid).then((table) => table.find((entry) => entry.pid === process.pid));
    const owner = await this.#owner;
    const family = this.#families.get(pid);
    if (owner && family)
      this.#write(() => this.records.put(`${process.pid}/${pid}`, { owner: identify(owner), family }));
  }

  /** A full disk must not keep a server from starting or stopping. */
  #write(change: () => void): void {
    try {
      change();
    } catch (error) {
      this.warn(`The record of running servers could not be updated: ${messageOf(error)}`);
    }
  }
}
