export const customRules = {};
