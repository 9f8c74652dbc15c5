import { AgentCard } from '@a2a-js/sdk';
import type { Manifest } from '@troupe/core';

export const VERSIONS = ['1.0', '0.3'];

/** Anyone may read a card, so it leaves out the manifest's events and permissions, which a caller has no part in. */
export function cardOf(name: string, manifest: Manifest | undefined, url: string): AgentCard {
  const { description = `The agent "${name}". Send it text.`, capabilities = [], version = '0.0.0' } = manifest ?? {};
  const tags = capabilities.length > 0 ? capabilities : ['message'];
  const card = AgentCard.fromJSON({
    name,
    description,
    version,
    supportedInterfaces: VERSIONS.map((protocolVersion) => ({ url, protocolBinding: 'JSONRPC', protocolVersion })),
    capabilities: { streaming: true, pushNotifications: false },
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { bearer: { list: [] } } }],
    defaultInputModes: ['text/plain', 'application/json'],
    defaultOutputModes: ['text/plain'],
    skills: [{ id: tags[0], name, description, tags }],
  });
  // The SDK's handler writes a card as it is in memory, where a security scheme has not the protocol's shape.
  return Object.assign({ toJSON: () => AgentCard.toJSON(card) }, card);
}
