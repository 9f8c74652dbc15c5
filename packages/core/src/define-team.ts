import * as z from 'zod';
import type { AgentDefinition } from './agent.js';
import { type WorkspaceSettings, workspaceSettingsSchema } from './board/settings.js';
import { type Budget, budgetSchema } from './budget.js';
import { isAgentDefinition } from './define-agent.js';
import { TroupeError } from './errors.js';
import type { Untyped } from './event.js';
import { type MemberOptions, memberOptionsShape, nameSchema } from './member-options.js';
import { quote } from './names.js';
import { type Role, roleSchema } from './role.js';
import { checkRoleNames, unknownRole } from './rules/roles.js';
import type { Policy } from './rules/supervision.js';
import { conform, type NoSchemas } from './schemas.js';

/** An agent in a team, with options that override its definition's. */
export interface AgentChild<Events = Untyped, Replies = Untyped> extends MemberOptions {
  agent: AgentDefinition<Events, Replies>;
}

export type Child = AgentDefinition<Untyped, Untyped> | AgentChild | SupervisorDefinition<Untyped, Untyped>;

export interface SupervisorSpec<Children extends readonly Child[] = readonly Child[]>
  extends Partial<Omit<Policy, 'backoff'>> {
  name: string;
  /** They start in this order, and stop in the reverse. */
  children: Children;
  /** The wait before the second restart in a row, which doubles up to `maxMs`. The default is 100 ms to 30 s. */
  backoff?: Partial<Policy['backoff']>;
  /** What the Claude agents below it may spend together. */
  budget?: Budget;
}

/** A branch of a team's tree. `supervisor` makes one. */
export interface SupervisorDefinition<Events = Untyped, Replies = Untyped>
  extends Readonly<Omit<SupervisorSpec, 'children'>> {
  readonly kind: 'supervisor';
  readonly children: readonly (AgentChild | SupervisorDefinition)[];
  /** Carries the schemas of the agents below, for the type checker alone. */
  readonly types?: { events: Events; replies: Replies };
}

/** What only the root has. */
export interface TeamExtras {
  /** By name. A team that declares any denies its agents all that their roles do not allow. */
  roles?: Readonly<Record<string, Role>>;
  workspace?: WorkspaceSettings;
}

/** The root of a team's tree. `defineTeam` makes one. */
export interface TeamDefinition<Events = Untyped, Replies = Untyped>
  extends Omit<SupervisorDefinition<Events, Replies>, 'kind'>,
    Readonly<TeamExtras> {
  readonly kind: 'team';
}

type SchemasOf<C, Key extends 'events' | 'replies'> = C extends { agent: infer Definition }
  ? SchemasOf<Definition, Key>
  : C extends { kind: 'supervisor'; types?: infer Types }
    ? NonNullable<Types>[Key & keyof NonNullable<Types>]
    : C[Key & keyof C];

/** A definition that is typed only as "some agent" says nothing about any one event. */
type Specific<Known> = Known extends unknown ? (string extends keyof Known ? NoSchemas : Known) : never;

type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

type Gathered<Children extends readonly Child[], Key extends 'events' | 'replies'> = Merged<
  Specific<SchemasOf<Children[number], Key>>
>;

/** Holds each child's `input` to its agent's schema. */
type FittingInputs<Children extends readonly Child[]> = {
  children: {
    [At in keyof Children]: Children[At] extends { agent: AgentDefinition<Untyped, Untyped, infer Given> }
      ? AgentChild & { input?: Given }
      : Child;
  };
};

const specSchema = z.strictObject({
  name: nameSchema,
  children: z.array(z.unknown()),
  strategy: z.enum(['one-for-one', 'one-for-all', 'rest-for-one']).optional(),
  backoff: z
    .strictObject({ initialMs: z.number().nonnegative(), maxMs: z.number().nonnegative() })
    .partial()
    .optional(),
  budget: budgetSchema.optional(),
  maxFailures: z.int().positive().optional(),
  maxRestarts: z.strictObject({ count: z.int().nonnegative(), periodMs: z.number().positive() }).optional(),
  onGiveUp: z.enum(['escalate', 'isolate']).optional(),
});

const teamSchema = specSchema.extend({
  roles: z.record(nameSchema, roleSchema).optional(),
  workspace: workspaceSettingsSchema.optional(),
});

const CHILD_RULE = 'a child is what defineAgent or supervisor returns, or { agent: definition, name, input }';

const agentChildSchema = z.strictObject(
  { ...memberOptionsShape, agent: z.custom<AgentDefinition>(isAgentDefinition, CHILD_RULE) },
  { error: (issue) => (issue.code === 'invalid_type' ? CHILD_RULE : undefined) },
);

function* namesIn({ name, children }: Pick<SupervisorDefinition, 'name' | 'children'>): Generator<string> {
  yield name;
  for (const child of children) {
    if ('agent' in child) yield child.name ?? child.agent.name;
    else yield* namesIn(child);
  }
}

function checkRoles(children: SupervisorDefinition['children'], known: readonly string[]): void {
  for (const child of children) {
    if (!('agent' in child)) {
      checkRoles(child.children, known);
      continue;
    }
    const { agent, name = agent.name, role = agent.role } = child;
    if (role !== undefined && !known.includes(role)) throw unknownRole(role, known, `"${name}" cannot have its role. `);
  }
}

function branch(spec: SupervisorSpec, what: 'team' | 'supervisor'): Omit<TeamDefinition, 'kind'> {
  const subject = `The definition of ${spec?.name ? `${what} ${quote(spec.name)}` : `a ${what}`}`;
  const checked = conform(what === 'team' ? teamSchema : specSchema, spec, {
    code: 'INVALID_DEFINITION',
    subject,
    root: 'definition',
  });
  const children = checked.children.map((child, index) => {
    if ((child as SupervisorDefinition | undefined)?.kind === 'supervisor') return child as SupervisorDefinition;
    if (isAgentDefinition(child)) return { agent: child };
    return conform(agentChildSchema, child, { code: 'INVALID_DEFINITION', subject, root: `children[${index}]` });
  });
  return { ...checked, children };
}

/** Groups children under a restart strategy of their own. Supervisors nest. */
export function supervisor<const Children extends readonly Child[]>(
  spec: SupervisorSpec<Children> & NoInfer<FittingInputs<Children>>,
): SupervisorDefinition<Gathered<Children, 'events'>, Gathered<Children, 'replies'>> {
  return Object.freeze({ ...branch(spec, 'supervisor'), kind: 'supervisor' });
}

/** Defines a team: the root supervisor of a tree of agents that share one journal. */
export function defineTeam<const Children extends readonly Child[]>(
  spec: SupervisorSpec<Children> & TeamExtras & NoInfer<FittingInputs<Children>>,
): TeamDefinition<Gathered<Children, 'events'>, Gathered<Children, 'replies'>> {
  const root = branch(spec, 'team');
  const seen = new Set<string>();
  // The team's own name is left out, so that a team may be called after one of its agents.
  for (const name of [...namesIn(root)].slice(1)) {
    if (seen.has(name)) {
      const advice = "Give one of them another: { agent: definition, name: 'other' }.";
      throw new TroupeError('NAME_TAKEN', `Team ${quote(root.name)} has two children named ${quote(name)}. ${advice}`);
    }
    seen.add(name);
  }
  if (root.roles) {
    const known = Object.keys(root.roles);
    for (const [name, role] of Object.entries(root.roles)) checkRoleNames(name, role, known);
    checkRoles(root.children, known);
  }
  return Object.freeze({ ...root, kind: 'team' });
}

export function isTeamDefinition(value: unknown): value is TeamDefinition {
  return (value as TeamDefinition | undefined)?.kind === 'team';
}
