export const EXTENSION_NAME = 'custom-pi';
export const EXTENSION_PATH = `<inline:${EXTENSION_NAME}>`;
