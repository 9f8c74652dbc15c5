import { AgentCard } from '@a2a-js/sdk';
import type { AgentDefinition } from '@troupe/core';

export const VERSIONS = ['1.0', '0.3'];

/** Anyone may read a card, so it has only what a definition says for others: nothing of instructions, tools or events. */
export function cardOf(name: string, definition: AgentDefinition | undefined, url: string): AgentCard {
  const { description = `The agent "${name}". Send it text.`, capabilities = [], version = 1 } = definition ?? {};
  const card = AgentCard.fromJSON({
    name,
    description,
    version: String(version),
    supportedInterfaces: VERSIONS.map((protocolVersion) => ({ url, protocolBinding: 'JSONRPC', protocolVersion })),
    capabilities: { streaming: true, pushNotifications: false },
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { bearer: { list: [] } } }],
    defaultInputModes: ['text/plain', 'application/json'],
    defaultOutputModes: ['text/plain'],
    skills: [{ id: 'message', name, description, tags: capabilities.length > 0 ? capabilities : ['message'] }],
  });
  // The SDK's handler writes a card as it is in memory, where a security scheme has not the protocol's shape.
  return Object.assign({ toJSON: () => AgentCard.toJSON(card) }, card);
}
