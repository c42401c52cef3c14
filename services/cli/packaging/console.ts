export async function buildConsole(_outDir: string): Promise<void> {}
