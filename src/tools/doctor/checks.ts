import { accessSync, constants, existsSync } from 'node:fs';
import { execa } from 'execa';
import type { Engine } from '../../engine/engine.ts';
import { messageOf } from '../../engine/errors.ts';
import { availableModels } from '../../engine/pi/models.ts';
import { shellCommand } from '../../engine/pi/shell-command.ts';
import { SANDBOX_REMEDY } from '../../engine/sandbox/sandbox.ts';
import { projectSettingsPath } from '../../engine/settings/load.ts';
import { sql } from '../../engine/store/sql.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { counted } from '../../engine/text/units.ts';
import { PI_VERSION, VERSION } from '../../engine/version.ts';

/** A warning is something missing that the cockpit can open without. */
export interface Finding {
  name: string;
  status: 'ok' | 'warning' | 'error';
  detail: string;
  fix?: string;
}

type Verdict = Omit<Finding, 'name'>;
type Check = (engine: Engine) => Verdict | Verdict[] | Promise<Verdict | Verdict[]>;

const TIMEOUT_MS = 5000;
const ok = (detail: string): Verdict => ({ status: 'ok', detail });
const warning = (detail: string, fix: string): Verdict => ({ status: 'warning', detail, fix });
const failure = (detail: string, fix: string): Verdict => ({ status: 'error', detail, fix });

async function firstLineOf(engine: Engine, command: string): Promise<string | undefined> {
  const { file, args, env } = shellCommand(command, engine.project.cwd, { path: engine.project.shell?.path });
  const { failed, stdout } = await execa(file, args, { env, stdin: 'ignore', reject: false, timeout: TIMEOUT_MS });
  return failed ? undefined : stdout.split('\n')[0];
}

function program(names: string[], use: string, packages: { apt: string; brew: string }): Check {
  const install = process.platform === 'darwin' ? `brew install ${packages.brew}` : `sudo apt install ${packages.apt}`;
  return async (engine) => {
    const version = await firstLineOf(engine, names.map((name) => `${name} --version`).join(' || '));
    return version ? ok(version) : warning(`not found; ${use}`, install);
  };
}

const CHECKS: Record<string, Check> = {
  Version: () => ok(`custom-pi ${VERSION}, Pi ${PI_VERSION}, Node ${process.versions.node}`),

  'Agent folder'({ agentDir }) {
    try {
      if (existsSync(agentDir)) accessSync(agentDir, constants.W_OK);
      return ok(agentDir);
    } catch {
      return failure(`${agentDir} cannot be written to`, `sudo chown -R "$USER" ${agentDir}`);
    }
  },

  Settings({ settings, project }) {
    const verdicts = settings.problems.map((problem) => failure(problem, 'Edit the file, then /reload'));
    if (verdicts.length === 0) verdicts.push(ok(settings.files.join(', ') || 'the defaults'));
    const projectFile = projectSettingsPath(project.cwd);
    if (!project.trusted && existsSync(projectFile)) {
      verdicts.push(warning(`${projectFile} is ignored: the project is not trusted`, 'Run custom-pi, then /trust'));
    }
    return verdicts;
  },

  async Database({ store }) {
    try {
      const [health] = await store.query<{ quick_check: string }>(sql`PRAGMA quick_check(1)`);
      if (health?.quick_check !== 'ok') throw new Error(`${store.path} is damaged: ${health?.quick_check}`);
      return ok(store.path);
    } catch (error) {
      return failure(messageOf(error), `To start a new one: mv ${store.path} ${store.path}.old`);
    }
  },

  async Models({ agentDir }) {
    const { providers, count, problem } = await availableModels(agentDir);
    if (problem) return failure(problem, 'Edit models.json');
    if (count === 0) return warning('no provider is logged in', 'Run custom-pi, then /login');
    return ok(`${counted(count, 'model')} from ${providers.join(', ')}`);
  },

  async Shell(engine) {
    const { file } = shellCommand('', engine.project.cwd, engine.project.shell);
    const works = await firstLineOf(engine, 'command -v mkfifo');
    return works ? ok(file) : failure(`${file} does not run, or finds no mkfifo`, 'Install bash and coreutils');
  },

  Vault({ vault }) {
    try {
      return ok(counted(vault.read().size, 'secret'));
    } catch (error) {
      return failure(
        messageOf(error),
        `Restore it and its key, or to start a new one: mv ${vault.path} ${vault.path}.old`,
      );
    }
  },

  async Sandbox({ sandbox, settings }) {
    if (settings.values.sandbox === 'off')
      return warning("it is off, so agents' commands have all of your rights", 'Remove "sandbox: off"');
    const fault = await sandbox.fault();
    if (!fault) return ok(`it works, for ${settings.values.sandbox === 'always' ? 'every agent' : 'headless agents'}`);
    const isForbidden = /namespace|uid map|permission|not permitted/i.test(fault);
    return warning(
      `none works here: ${fault}`,
      isForbidden ? 'Let bwrap make user namespaces: see docs/safety.md' : SANDBOX_REMEDY,
    );
  },

  git: program(['git'], 'agents cannot use repositories, and undo cannot merge', { apt: 'git', brew: 'git' }),
  ripgrep: program(['rg'], 'Pi downloads it when online', { apt: 'ripgrep', brew: 'ripgrep' }),
  fd: program(['fd', 'fdfind'], 'Pi downloads it when online', { apt: 'fd-find', brew: 'fd' }),

  async tmux(engine) {
    if (!process.env.TMUX) return [];
    const setting = await firstLineOf(engine, 'tmux show -gv extended-keys');
    if (setting === 'on' || setting === 'always') return ok('extended keys are on');
    return warning(
      'extended keys are off, so Shift+Enter and Ctrl+Shift+K do not arrive',
      'tmux set -g extended-keys on',
    );
  },
};

export async function examine(engine: Engine): Promise<Finding[]> {
  const findings = Object.entries(CHECKS).map(async ([name, check]) => {
    const verdicts = await (async () => check(engine))().catch(
      (error): Verdict => ({ status: 'error', detail: messageOf(error) }),
    );
    return [verdicts].flat().map((verdict) => ({ name, ...verdict, detail: oneLine(verdict.detail) }));
  });
  return (await Promise.all(findings)).flat();
}
