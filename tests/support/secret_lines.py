"""Shell lines that hold a secret where `SECRET!` stands. They are judged, and never run."""

LINES = r"""
DATABASE_URL=postgresql://shop_production_user:SECRET!@db.invalid/shop alembic upgrade head
psql postgres://ada@shop.invalid:SECRET!@db.invalid/shop
aws configure set aws_secret_access_key SECRET!
aws configure set profile.shop.aws_session_token "SECRET!"
npm config set //registry.invalid/:_authToken SECRET!
yarn config set npmAuthToken SECRET!
git config --global github.token SECRET!
poetry config pypi-token.pypi SECRET!
poetry config http-basic.shop ada SECRET!
pulumi config set --secret db SECRET!
pulumi config set db SECRET! --secret
set -gx API_TOKEN SECRET!
git clone https://SECRET!@git.invalid/shop.git
git push https://SECRET!:@git.invalid/shop.git
curl "https://maps.invalid/api?q=1&key=SECRET!"
curl -b 'session=SECRET!' https://shop.invalid
mysql -e "CREATE USER ada IDENTIFIED BY 'SECRET!'"
mysql -e "ALTER USER ada IDENTIFIED WITH caching_sha2_password BY 'SECRET!';"
mysql -e 'CREATE USER ada IDENTIFIED BY "SECRET!"'
mysql -e 'ALTER USER ada IDENTIFIED BY '\''SECRET!'\'''
mysql -e "SET PASSWORD FOR ada = 'SECRET!'"
psql -c "ALTER ROLE ada WITH ENCRYPTED PASSWORD 'SECRET!'"
gh secret set K --body SECRET!
gh secret set K -R shop/shop -b"SECRET!"
gh secret set K <<< SECRET!
echo SECRET! | gh auth login --with-token
echo -n "SECRET!" | docker login -u ada --password-stdin
printf '%s' SECRET! | npx wrangler secret put K
echo 'SECRET!' | sudo -S make install
kubectl create secret generic db --from-literal=url=SECRET!
aws secretsmanager create-secret --name db --secret-string SECRET!
aws ssm put-parameter --name db --type SecureString --value SECRET!
az keyvault secret set --name db --value SECRET!
vault kv put kv/shop db=SECRET!
vault login SECRET!
dotnet user-secrets set Db:Main SECRET!
security add-generic-password -a ada -s shop -w SECRET!
STRIPE_KEY=SECRET! npm start
export MAILGUN_KEY="SECRET!"
GH_PAT=SECRET! ./release.sh
docker run -e DB_PASSWORD_PROD=SECRET! shop
curl -H 'Ocp-Apim-Subscription-Key: SECRET!' https://shop.invalid
./deploy.sh --stripe-key=SECRET!
keytool -list -storepass SECRET!
openssl pkcs12 -export -passout pass:SECRET!
unzip -P SECRET! shop.zip
7z x -pSECRET! shop.7z
mongosh -u ada -p SECRET!
sqlcmd -U sa -P SECRET!
ldapsearch -D cn=ada -w SECRET!
htpasswd -bc users ada SECRET!
rabbitmqctl add_user ada SECRET!
redis-cli AUTH SECRET!
ngrok config add-authtoken SECRET!
""".strip().splitlines()
