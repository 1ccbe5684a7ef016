import { type Call, type Risk, risky } from './inquiry.ts';
import { Options } from './options.ts';
import { table } from './table.ts';
import { shown } from './unknown.ts';

/** The pattern is matched against the operands and then the options, each followed by a space. */
type Effect = [pattern: RegExp, risk: string];

const ALWAYS = /^/;
const PUBLISHES = 'It publishes to a registry, which cannot be taken back.';
const RELEASES = 'It releases to a live service.';
const NAMED_TO_RELEASE = 'By its name, that task releases or publishes something.';
const WIPES_DATABASE = 'It wipes a database.';
const DELETES_IN_CLOUD = 'It deletes resources in a cloud account.';
const WIPES_DISK = 'It erases or repartitions a disk.';
const POWERS_OFF = 'It shuts down or restarts the machine.';
const DELETES_VOLUMES = 'It deletes container volumes or other data that cannot be brought back.';

const DATABASE_TASK: Effect = [
  /(^| )(db:(drop|reset|purge|wipe|truncate_all|schema:load|migrate:reset|migrate:undo:all)(:\w+)?|migrate:(fresh|reset|refresh)|(doctrine:)?(database|schema):drop|ecto\.(drop|reset)) /,
  WIPES_DATABASE,
];
const DJANGO_TASK: Effect = [/^(\S*manage\.py )?(flush|reset_db) /, WIPES_DATABASE];
const COMPOSE_DOWN: Effect = [/^(compose )?(down|rm) .*(?<= )(-v|--volumes) /, DELETES_VOLUMES];

const EFFECTS: Map<string, Effect[]> = table<Effect[]>({
  'npm pnpm yarn bun': [
    [/^(npm )?(publish|unpublish|deprecate) /, PUBLISHES],
    DATABASE_TASK,
    [/^(run(-script)? )?(deploy|release|publish)(:(?!dry|check|notes)\S+)? /, NAMED_TO_RELEASE],
  ],
  'make just task': [[/^(?!.* -n )(\S+ )*(deploy|publish)([:_-]\S+)? /, NAMED_TO_RELEASE]],
  'drizzle-kit': [[/^push .*--force /, WIPES_DATABASE]],
  'cargo poetry uv flit hatch pdm lerna changeset vsce ovsx jsr deno': [[/^(publish|yank) /, PUBLISHES]],
  'twine gem nuget pod': [[/^(upload|push|yank|trunk push) /, PUBLISHES]],
  'mvn mvnw gradle gradlew': [[/(^| )(deploy|publish) /, PUBLISHES]],
  dotnet: [
    [/^nuget push /, PUBLISHES],
    [/^ef database drop /, WIPES_DATABASE],
  ],
  'python python3 django-admin': [[/^twine upload /, PUBLISHES], DJANGO_TASK],
  'semantic-release release-it': [[ALWAYS, PUBLISHES]],
  'docker podman': [
    [/^((image|manifest|compose) )?push |^(buildx )?build .*--push /, PUBLISHES],
    [/^(volume (rm|remove|prune)|system (prune|reset)) /, DELETES_VOLUMES],
    COMPOSE_DOWN,
    [/^(compose )?(exec|run) (.* )?(dropdb|db:drop|db:reset|migrate reset) /, WIPES_DATABASE],
  ],
  'docker-compose podman-compose': [COMPOSE_DOWN],
  gh: [
    [/^\S+ (delete|delete-asset|archive) /, 'It deletes something on GitHub.'],
    [/^release (create|upload|edit) /, 'It publishes a release on GitHub.'],
    [/^pr merge /, 'It merges a pull request.'],
    [/^(issue|pr|gist|repo) (comment|create|review|close|edit) /, 'It posts on GitHub in your name.'],
    [/^(secret|variable) set |^workflow run /, "It changes or starts a repository's automation on GitHub."],
    [
      /^api (?!.*(-X|--method)=GET )(graphql .*=\s*mutation\b|(?!graphql ).* ?(-X|--method|-f|-F|--field|--raw-field|--input)=)/is,
      'It changes something on GitHub.',
    ],
  ],
  glab: [[/^\S+ (delete|merge|create|note) /, 'It posts or changes something on GitLab.']],
  'vercel netlify': [[/(^| )--prod(uction)? |^(promote|rollback|rm|remove) /, RELEASES]],
  'fly flyctl wrangler firebase serverless sls cdk sam railway kamal eb': [
    [/^(pages )?(deploy|publish|up) /, RELEASES],
    [/^(\S+ )?(destroy|delete|remove) /, DELETES_IN_CLOUD],
  ],
  heroku: [[/^(\w+:)?(destroy|reset) /, DELETES_IN_CLOUD]],
  'terraform tofu terragrunt pulumi': [
    [/^(run-all )?(apply|destroy|up|state rm) /, 'It changes or destroys live infrastructure.'],
  ],
  'kubectl oc': [
    [/^(delete|drain) /, 'It removes resources from a cluster.'],
    [/^(apply|replace|patch|scale|rollout (restart|undo)) /, 'It changes what runs in a cluster.'],
    [/^exec /, 'It runs a command in a cluster.'],
  ],
  helm: [
    [/^(uninstall|delete|install|upgrade|rollback) /, 'It changes or removes a release in a cluster.'],
    [/^push /, PUBLISHES],
  ],
  aws: [[/^\S+ (rm|rb|(batch-)?(delete|terminate|deregister|purge)\S*) |^s3 sync .*--delete /, DELETES_IN_CLOUD]],
  'gcloud az gsutil doctl': [
    [/(^| )(delete(-\w+)?|purge|rm|rb) /, DELETES_IN_CLOUD],
    [/(^| )deploy /, RELEASES],
  ],
  'ansible ansible-playbook': [[/^(?!.*--(check|syntax-check|list-\w+) )/, 'It runs commands on other machines.']],

  dropdb: [[ALWAYS, 'It drops a database.']],
  'mysqladmin mariadb-admin': [[/(^| )drop /, 'It drops a database.']],
  prisma: [[/^migrate reset |--(force-reset|accept-data-loss) /, WIPES_DATABASE]],
  'supabase sqlx diesel': [[/^(db|database) (reset|drop) /, WIPES_DATABASE]],
  'flyway liquibase alembic': [[/^(clean|drop-?all|downgrade base) /i, WIPES_DATABASE]],
  'rails rake php artisan console mix sequelize sequelize-cli typeorm': [DATABASE_TASK],
  'manage.py': [DJANGO_TASK],

  'mkfs mke2fs mkswap blkdiscard wipefs': [[ALWAYS, WIPES_DISK]],
  'fdisk sfdisk gdisk sgdisk parted': [[/^(?!(.* )?(-l|--list|-p|print) )/, WIPES_DISK]],
  'diskutil zfs zpool cryptsetup': [[/^(erase\w*|partitionDisk|zeroDisk|destroy|luksFormat) /, WIPES_DISK]],
  'lvremove vgremove pvremove': [[ALWAYS, WIPES_DISK]],
  'shutdown reboot halt poweroff': [[ALWAYS, POWERS_OFF]],
  'systemctl init telinit': [[/^(poweroff|reboot|halt|suspend|hibernate|0|6) /, POWERS_OFF]],
  crontab: [[/^(?!(.* )?-l )./, 'It removes or replaces all your scheduled jobs.']],
  'sendmail mail mailx mutt msmtp swaks': [[/^./, 'It sends mail.']],
  'custom-pi custom-pi.js': [
    [/^call (ask_answer|rule_\w+) /, 'It answers a question, or changes a rule, that is yours to decide.'],
    [/^call vault_get /, 'It shows a secret from the vault to the model.'],
  ],
});

/** The options that may come before a verb, with a value that would be taken for it. */
const VALUED = table({
  'npm pnpm yarn bun': '-w -C -F --workspace --filter --prefix --dir --cwd --registry',
  'docker podman docker-compose podman-compose': '-f -p -H --file --project-name --profile --env-file --context',
  gh: '-R -X -f -F -H -q --repo --method --field --raw-field --input --jq',
  'kubectl oc helm': '-n --namespace --context --kubeconfig --kube-context',
  aws: '--profile --region --endpoint-url --output',
  'custom-pi custom-pi.js': '--cwd --model',
});

function killsEverything({ program, args }: Call): boolean {
  if (program === 'kill') return args.slice(1).includes('-1');
  if (program !== 'pkill' && program !== 'killall') return program === 'killall5';
  const options = new Options(args, '-u -U --user');
  const [pattern] = options.operands;
  return pattern === undefined ? options.has('-u -U --user') : /^(\.[*+]?)?$/.test(shown(pattern));
}

/** What the call does beyond this machine's files, by its program and verb. */
export function effectRisk(call: Call): Risk | undefined {
  if (killsEverything(call)) return risky('It kills every process of yours.');
  const effects = EFFECTS.get(call.program.replace(/^mkfs\..*/, 'mkfs'));
  if (!effects) return undefined;
  const options = new Options(call.args.map(shown), VALUED.get(call.program));
  if (options.has('--help --version --dry-run --dryrun') && !/^(false|none)$/.test(options.value('--dry-run') ?? ''))
    return undefined;
  const flags = options.given.map(([name, value]) => (value ? `${name}=${value}` : name));
  const operands = options.operands.filter((word) => word[0] !== '+');
  const text = [...operands, ...flags]
    .map((word) => `${word.slice(0, 200)} `)
    .join('')
    .slice(0, 4096);
  const effect = effects.find(([pattern]) => pattern.test(text));
  return effect && risky(effect[1]);
}
