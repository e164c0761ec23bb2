export const policyCalls = {};

export interface PolicyEvents {
  'policy.changed': null;
}
