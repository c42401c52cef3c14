export interface Finding {
  area: 'Configuration' | 'Daemon' | 'Permissions' | 'Servers' | 'Agents' | 'Clients';
  subject: string;
  /** Only an error fails the command. */
  level: 'ok' | 'warning' | 'error';
  says: string;
  /** What a server last wrote to stderr. */
  stderr?: string[];
  fix?: string;
}

type Make = (subject: string, says: string, fix?: string) => Finding;

export function findingsIn(area: Finding['area']): Record<Finding['level'], Make> {
  const maker =
    (level: Finding['level']): Make =>
    (subject, says, fix) => ({ area, subject, level, says, fix });
  return { ok: maker('ok'), warning: maker('warning'), error: maker('error') };
}
