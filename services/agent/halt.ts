/** Stops a task where it stands. Its journal keeps what has been done, so it can be resumed from there. */
export class Halt extends Error {}

/** A task that cannot go on until a person has decided something. What they are asked is in `Task.questions`. */
export class Waiting extends Halt {}
