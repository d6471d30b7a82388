// What every package says of tabroost.

export const about = (version) => ({
  name: 'tabroost',
  version,
  description: 'Gives an AI agent your real, logged-in Chrome over MCP.',
  license: 'Apache-2.0',
  keywords: ['mcp', 'chrome', 'browser', 'automation'],
});
