require "json"
require "net/http"

def post(path, body, headers)
  http = Net::HTTP.new("api-m.sandbox.paypal.com", 443, ENV["DIRECT"] ? nil : :ENV)
  http.use_ssl = true
  http.ca_file = ENV["CA_FILE"]
  JSON.parse(http.post(path, body, headers).tap(&:value).body)
end

def dollars(value)
  { amount: { currency_code: "USD", value: value } }
end

$stdout.sync = true
login = {
  "Authorization" => "Basic #{["made-up:made-up"].pack("m0")}",
  "Content-Type" => "application/x-www-form-urlencoded"
}
token = post("/v1/oauth2/token", "grant_type=client_credentials", login)["access_token"]
headers = { "Authorization" => "Bearer #{token}", "Content-Type" => "application/json" }

wanted = { intent: "CAPTURE", purchase_units: [dollars("25.00")] }
id = post("/v2/checkout/orders", wanted.to_json, headers)["id"]
puts "approve #{id}"
$stdin.gets
order = post("/v2/checkout/orders/#{id}/capture", "{}", headers)
capture = order.dig("purchase_units", 0, "payments", "captures", 0)
refund = post("/v2/payments/captures/#{capture["id"]}/refund", dollars("10.00").to_json, headers)
puts capture["status"], refund["status"]
