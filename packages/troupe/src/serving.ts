// For `troupe inspect`, which serves the same page as `team.handler`, with the same protections.
export { readBody } from '@troupe/runtime/control/body';
export { GUARD_HEADERS, inspectorPage, type Page, pageOf } from '@troupe/runtime/control/page';
