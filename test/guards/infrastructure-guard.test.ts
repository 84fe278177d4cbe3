import { verdictTable } from '../support/fixture.ts';

const lines = (text) => text.trim().split(/\n\s*/);

verdictTable('infrastructure-guard', {
  ask: [
    ...lines(`
      rsync -a --delete dist/ web:/srv/site --info progress2
      terragrunt run-all destroy
      terraform apply -auto-approve -destroy
      kubectl --context prod -n shop delete -f k8s/
      kubectl delete pod a --dry-run=none
      docker --context prod volume rm data
      docker compose down --remove-orphans --volumes
      docker rm -fv db
      ssh db 'docker exec pg psql -U app -c "drop database shop"'
      psql -Atc 'update users set admin = true'
      psql -c 'select 1; /* tidy */ DELETE FROM "users" -- where id = 1'
      psql -c 'delete from users where 1=1'
      psql -c 'with gone as (delete from users returning id) select count(*) from gone'
      psql -c 'alter table users drop column email'
      psql -c 'begin; delete from users; commit'
      psql -c 'do $$ begin drop table users; end $$'
      mysql -h db -e"TRUNCATE TABLE orders"
      mysql --execute='drop schema shop'
      echo 'drop table a' > /tmp/a.sql && psql -f /tmp/a.sql
      wrangler d1 execute shop --remote --command 'delete from users'
      python3 -c "import sqlite3; sqlite3.connect('app.db').execute('drop table users')"
      echo flushall | redis-cli -h cache
      redis-cli keys 'user:*' | xargs redis-cli del
      mongosh --eval 'db.getCollection("users").drop()'
      bundle exec rake db:schema:load
      uv run python manage.py migrate shop zero
      aws s3 sync . s3://site --delete
      aws rds delete-db-instance --db-instance-identifier shop
      gcloud --project shop run services delete api
      gsutil -m rm -r gs://bucket
      gh api --method=DELETE repos/acme/app/releases/1
      curl -XDELETE localhost:9200/products
      node -e "fetch('https://api.example.com/v1/db/1', { method: 'DELETE' })"
      python3 -c "import boto3; boto3.client('rds').delete_db_instance(DBInstanceIdentifier='a')"
      python3 -c "import redis; r = redis.Redis(); r.flushall()"
      python3 -c "from pymongo import MongoClient; MongoClient()['shop'].users.drop()"
      python manage.py shell -c "from shop.models import Order; Order.objects.all().delete()"
      bin/rails runner 'User.delete_all'
      node -e "const { PrismaClient } = require('@prisma/client'); new PrismaClient().user.deleteMany()"
      yarn npm publish
      npm publish --dry-run=false
      ./gradlew clean publish`),
    { command: 'sqlite3 app.db < reset.sql', files: { 'reset.sql': '\uFEFF-- start again\r\nDROP TABLE users;\r\n' } },
  ],
  pass: [
    ...lines(`
      terraform apply plan.out
      terraform output destroy
      kubectl get pod delete
      kubectl exec api -- ./cli delete
      kubectl help delete
      helm uninstall api --dry-run
      docker compose -f a.yml run -v a:/a web ls
      docker system prune -f
      docker rm --help
      psql -c 'update users set a = 1 where id = 2'
      psql -c "insert into log values ('x; drop table users')"
      psql -c 'explain delete from users'
      psql -c 'begin; delete from users; rollback'
      psql -c 'create temp table t (a int); drop table t'
      psql -c 'alter table a alter column b drop not null'
      psql -c 'create table a (b int references c on delete cascade)'
      psql -c 'create function f() returns void as $$ begin perform 1; delete from a; end $$ language plpgsql'
      mysql -e 'select truncate(1.5, 0)'
      sqlite3 /tmp/scratch.db 'drop table a'
      redis-cli --scan --pattern 'user:*'
      php artisan migrate:fresh --env=testing
      aws s3 sync . s3://site
      aws ec2 terminate-instances --instance-ids i-1 --dry-run
      gcloud compute instances describe delete
      az role assignment create --role delete
      gh pr merge 1 --delete-branch
      rsync -a --delete src/ dist/
      rsync -a --delete src/ dist/ --suffix src
      rsync -a --delete src/ fresh/
      python manage.py shell -c "Order.objects.filter(id=1).delete()"
      bin/rails runner 'User.where(id: 1).delete_all'
      node -e "prisma.user.deleteMany({ where: { id: 1 } })"
      python3 -c "import pandas; pandas.DataFrame().drop(columns=['a'])"
      npm run publish:docs
      ./gradlew publishToMavenLocal
      echo terraform destroy`),
  ],
});
