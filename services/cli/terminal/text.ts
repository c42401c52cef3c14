/** Text from a server or an agent, with nothing left in it that a terminal would obey. */
export function plain(text: string): string {
  return text.replace(/\r\n/g, '\n').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}
