puts "loaded early: #{$LOADED_FEATURES.grep(%r{/(socket|openssl)\.})}"

require "openssl"

host = "api-m.sandbox.paypal.com"
context = OpenSSL::SSL::SSLContext.new.tap(&:set_params)
tls = OpenSSL::SSL::SSLSocket.new(TCPSocket.open(host, 443), context)
tls.hostname = host
puts tls.connect.peer_cert.subject.to_utf8
