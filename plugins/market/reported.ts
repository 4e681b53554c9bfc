/** The word that names one of npm's unscoped look-alikes of official servers, which are reported as malicious. */
export function reportedIn(words: string[]): string | undefined {
  return words.find((word) => /^(npm:)?mcp-server-(git|fetch|github|postgres)(@.*)?$/.test(word));
}
