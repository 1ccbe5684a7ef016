import { registerLazyBedrockProvider } from '@earendil-works/pi-ai/lazy-bedrock-provider';
import { registerLazyOAuthFlows } from '@earendil-works/pi-ai/lazy-oauth';

/** What Pi's own launcher does, because a bundle cannot find these by itself. */
export function registerProviders(): void {
  registerLazyOAuthFlows();
  registerLazyBedrockProvider();
}
