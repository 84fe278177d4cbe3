// Tools that wipe a database by a subcommand.
import type { Rule } from '../../lib/guard.ts';
import { hasOption } from '../../lib/shell/command-table.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { tableRule, UNLESS_DRY } from './table-rule.ts';

const RAILS =
  'db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset|db:schema:load|db:structure:load|db:truncate_all|db:seed:replant';
const DJANGO = ['flush|reset_db|reset_schema', 'migrate * zero !--fake|--plan'];
const ARTISAN = 'migrate:fresh|migrate:reset|migrate:refresh|db:wipe';
const DOCTRINE = ['doctrine:database:drop|doctrine:schema:drop|d:d:d --force|-f', 'doctrine:fixtures:load !--append'];
const SCRIPTS = 'db:reset|db:drop|db:wipe|db-reset|db-drop|reset-db|drop-db';
const TEST_ENVIRONMENT = /^(?:RAILS|RACK|APP|MIX|NODE)_ENV=test(?:ing)?$/;

/** A test database is rebuilt for every run. A named URL may lead anywhere. */
function isTestDatabase({ args, env }: Invocation): boolean {
  const settings = [...args, ...Object.entries(env).map(([name, value]) => `${name}=${value}`)];
  const saysTest =
    settings.some((setting) => TEST_ENVIRONMENT.test(setting)) || hasOption(args, ['--env=test', '--env=testing']);
  return saysTest && (env.DATABASE_URL ?? 'test').includes('test');
}

export const DATABASE_RULES: Rule[] = [
  tableRule({
    id: 'infrastructure/database-reset',
    does: 'wipes the database that it is configured for, which may hold the only copy of its data',
    instead: 'Apply a forward migration instead, or let the user confirm which database this is.',
    commands: {
      prisma: ['migrate reset', 'db push --force-reset|--accept-data-loss'],
      'drizzle-kit': ['drop', 'push|push:* --force'],
      supabase: ['db reset', 'migration down'],
      'rails rake': [`.. ${RAILS} ${UNLESS_DRY.rake}`],
      hanami: ['db drop'],
      'manage.py django-admin django': DJANGO,
      'python python3': DJANGO.map((pattern) => `*manage.py ${pattern}`),
      'artisan sail': [`artisan? ${ARTISAN}`],
      console: DOCTRINE,
      'php symfony': [`*artisan ${ARTISAN}`, ...DOCTRINE.map((pattern) => `*console ${pattern}`)],
      node: ['*ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate'],
      mix: ['do? ecto.drop|ecto.reset', 'ecto.rollback --all'],
      'sequelize sequelize-cli': ['db:drop|db:migrate:undo:all'],
      'typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm': ['schema:drop|schema:fresh|migration:fresh'],
      knex: ['migrate:rollback --all'],
      'alembic flask': ['db? downgrade base !--sql'],
      'flyway liquibase': ['clean|drop-all|dropAll'],
      'mvn mvnw': ['.. flyway:clean|liquibase:dropAll'],
      'gradle gradlew sbt': [`.. flywayClean|*:flywayClean ${UNLESS_DRY.gradle}`],
      'dotnet dotnet-ef': ['ef? database drop', 'ef? database update 0'],
      'diesel sqlx cargo': ['sqlx? database|db reset|drop'],
      'dbmate migrate': ['drop', 'down -all'],
      goose: ['... reset'],
      atlas: ['schema clean'],
      'wp drush': ['db drop|reset|clean', 'site empty', 'sql-drop|sql:drop'],
      'npm pnpm yarn bun task': [`run? ${SCRIPTS}`],
      just: [`run? ${SCRIPTS} ${UNLESS_DRY.just}`],
      make: [`.. ${SCRIPTS} ${UNLESS_DRY.make}`],
    },
    unless: isTestDatabase,
    stops: [
      'npx prisma migrate reset',
      'bin/rails db:drop db:create',
      'python3 manage.py flush',
      'php artisan migrate:fresh',
    ],
    passes: [
      'npx prisma migrate deploy',
      'RAILS_ENV=test bin/rails db:reset',
      'python3 manage.py sqlflush',
      'php artisan migrate',
    ],
  }),
  tableRule({
    id: 'infrastructure/database-drop',
    does: 'drops stored data',
    instead: 'Take a dump first, and let the user confirm.',
    commands: {
      'dropdb pg_dropcluster': ['* !--version'],
      'mysqladmin mariadb-admin': ['drop'],
      pg_restore: ['-c|--clean -d|--dbname'],
      'mongorestore mongoimport': ['--drop'],
      'kafka-topics kafka-topics.sh': ['--delete'],
      'rpk influx nats': ['topic|bucket|stream? delete|purge|rm'],
      rabbitmqctl: ['reset|force_reset|purge_queue|delete_queue|delete_vhost'],
      etcdctl: ['del --prefix|--from-key'],
      celery: ['purge'],
    },
    stops: ['dropdb -h db shop', 'mysqladmin -u root drop shop', 'mongorestore --drop dump/'],
    passes: ['dropdb --help', 'mysqladmin status', 'pg_restore --list shop.dump'],
  }),
];
