// The parts of /openapi.json that the console reads. This file is checked, and never served.

type Maybe<T> = T | null | undefined;
type Amounts = Record<string, number>;
type Target = Record<string, string>;
type Page<T> = { items: T[]; nextCursor: Maybe<string> };
type Reason = { code: string; message: string; operationId?: string };
type Remark = { at: string; by: string; reason: string };
type Revocation = { at: string; by: Maybe<string> };
type Me = { name: string; tenant: string; roles: string[] };
type Constraint = { like?: string; min?: number; max?: number; oneOf?: unknown[]; pathUnder?: string };
type Bond = { task?: string; session?: string; mandate?: string };
type Binding = { version: number; commandHash: string; dispatchHash: string };

interface Scope {
  operations?: string[];
  target?: Record<string, string | string[]>;
  allow?: Record<string, Constraint>;
  calls?: string[];
}

interface LedgerEvent {
  sequence: number;
  at: string;
  kind: string;
  by: Maybe<string>;
  data: Record<string, unknown>;
  text?: string;
}

interface StandingTerms {
  id: string;
  reviewed: string;
  approver: string;
  operation: string;
  target: Target;
  allow: Record<string, Constraint>;
  times: number;
  expiresAt: string;
}

type StandingApproval = StandingTerms & { used: number; revocation: Maybe<Revocation> };

interface Grant extends Scope {
  id: string;
  holder: string;
  issuer: Maybe<string>;
  standing: Maybe<string>;
  parent: Maybe<string>;
  bond: Maybe<Bond>;
  enrollments: string[];
  delegable: boolean;
  live: boolean;
  reason: Maybe<Reason>;
  revocation: Maybe<Revocation>;
  issuedAt: string;
  expiresAt: Maybe<string>;
  limits: { commits?: number; concurrent?: number; per?: string; spend?: Amounts };
  usage: { commits: number; inFlight: number; unknown: number; spend: Amounts };
  standingApprovals?: StandingApproval[];
}

type Finding = { verdict: string; reason?: Reason; evidence: unknown };

interface Operation {
  id: string;
  traceId: string;
  version: number;
  commandHash: Maybe<string>;
  dispatchHash: Maybe<string>;
  operation: string;
  target: Target;
  input: Record<string, unknown>;
  idempotencyKey: string;
  actor: string;
  actorOwner: Maybe<string>;
  grantRef: Maybe<string>;
  chain: { grant: string; holder: string; creator?: string; bond?: Bond }[];
  origin: Maybe<{ callers: string[]; workspaceId: string; owner: string }>;
  under: Maybe<{ by: string }>;
  lifecycle: string;
  commit: string;
  observation: string;
  reservation: string;
  integrity: string;
  reason: Maybe<Reason>;
  waiting: Maybe<{ reason: Reason }>;
  nextStep: string;
  wayOut: Maybe<"fence" | "release">;
  behavior: { effect: "sets_value" | "acts" | "reads" };
  assurance: Record<string, Maybe<string>>;
  enrollment: Maybe<{
    name: string;
    owner: string;
    assumptions: string[];
    spends: Amounts;
    shadow?: boolean;
  }>;
  policy: Maybe<{ rules: string[]; noStanding?: boolean }>;
  command: Maybe<{
    endpoint: string;
    request: unknown;
    baseline: unknown;
    change: { before: unknown; after: unknown };
  }>;
  review: { required: number; approvers: Maybe<string[]>; rejection: Maybe<Remark> };
  approvals: { approver: string; at: string; signature?: string; standing?: StandingTerms }[];
  staging: Maybe<{ commitBy: Maybe<string> }>;
  breakGlass: Maybe<{ reason: string; review: Maybe<Remark> }>;
  attempts: { id: string; claimedAt: string; reply: Maybe<Finding>; history: Maybe<Finding> }[];
  observations: { at: string; observation: string; detail: string }[];
  release: Remark[];
  vacated: Maybe<{ at: string; fence: Maybe<string> }>;
  compensates: Maybe<string>;
  fences: Maybe<string>;
  result?: unknown;
  events: LedgerEvent[];
  createdAt: string;
  expiresAt: Maybe<string>;
  purgedAt: Maybe<string>;
}

interface TraceItem {
  id: string;
  kind: string;
  parentId: Maybe<string>;
  name: string;
  by: string;
  status: string;
  code: Maybe<string>;
  commit: Maybe<string>;
  startedAt: string;
  endedAt: Maybe<string>;
  refusedCalls: { agentId: string; code: string }[];
}

interface Release {
  id: string;
  agentId: string;
  version: string;
  name: string;
  description: string;
  owner: string;
  status: string;
  cardDigest: string;
  registeredAt: string;
  attestation: Maybe<Remark>;
  halt: Maybe<Remark>;
  permissions: (Scope & { id: string })[];
  hosting?: { endpoint: string };
}

type Workspace = { id: string; owner: string; members: string[]; installed: Record<string, unknown> };

interface Installation {
  id: string;
  agentId: string;
  version: string;
  status: string;
  grants: Record<string, string>;
  workers?: string[];
  installedAt: string;
}

interface Invocation {
  id: string;
  traceId: string;
  agentId: string;
  version: string;
  callers: string[];
  status: string;
  startedAt: string;
  endedAt: Maybe<string>;
}

type Rate = { count: number; per: string };

interface Mandate {
  id: string;
  status: string;
  issuer: string;
  reason: Maybe<Reason>;
  grants: string[];
  delivered: number;
  computeUsed: Amounts;
  endsAt: string;
  lease: { expiresAt: string };
  head: { sequence: number };
  terms: {
    agent: string;
    events: string[];
    permitted: Scope;
    prohibited: Scope[];
    rate: Rate;
    notifications: Rate;
    quiet: { timeZone: string; periods: { days?: string[]; from: string; to: string }[] };
    budget: { compute: Amounts };
    renewal: { every: string };
    escalation: { to: string; on: string[] };
  };
}

type Extent = "tenant" | "everything" | { agent?: string; target?: Target };
type Freeze = Remark & { id: string; scope: Extent };

// The console's own.

type Child = Node | string | number | false | null | undefined | Child[];
type Tone = "good" | "bad" | "warn" | "wait" | "shadow" | "plain";
type Status = { label: string; tone: Tone };

/** One stay on a page, through all its live updates. */
interface Visit {
  me: Me;
  /** The part of the address that names what the page is about. */
  id: string;
  path: string;
  query: URLSearchParams;
  /** On an operation's page, the review that was put before this person. */
  shown?: Binding;
}

type View = { title: string; content: Child };
