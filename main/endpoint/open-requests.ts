import { Alarm, type Sleeper } from '../protocol/alarm.ts';
import { InFlight } from '../protocol/in-flight.ts';

/** One token's requests under way. It wakes those that have been silent for too long. */
export class OpenRequests extends InFlight<Sleeper> {
  readonly #keepAlives = new Alarm(() => this.all);

  add(request: Sleeper): void {
    this.set(request, request);
    this.#keepAlives.ringBy(request.dueAt);
  }
}
