/** The NO_COLOR convention: any value but the empty one turns colour off. */
export const wantsColour = (): boolean => !process.env.NO_COLOR;
