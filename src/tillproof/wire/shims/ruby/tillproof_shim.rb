# Preloaded into a shop's Ruby, for clients that ignore the proxy and CA variables. It points
# connections to port 443 at tillproof's front, and adds tillproof's CA wherever a client brings
# roots of its own. The certificate is still verified.
module TillproofShim
  AUTHORITY = File.expand_path("../ca.pem", __dir__)
  ALLOWED = ENV.fetch("TILLPROOF_ALLOWED_HOSTS", "").split(",")
  FRONT = /\A(.+):(\d+)\z/.match(ENV.fetch("TILLPROOF_FRONT", ""))

  # A name with no dot is this machine or one of the shop's own services.
  def self.outside?(host)
    name = host.to_s.downcase
    name.include?(".") && name !~ /:|\A[\d.]+\z|\.localhost\z/ && !ALLOWED.include?(name)
  end

  def self.route(arguments)
    host, port, *rest = arguments
    return arguments unless %w[443 https].include?(port.to_s) && outside?(host)

    [FRONT[1], FRONT[2].to_i, *rest]
  end

  module NewSocket
    def initialize(*arguments, **options)
      super(*TillproofShim.route(arguments), **options)
    end
  end

  module SocketTcp
    def tcp(*arguments, **options, &block)
      super(*TillproofShim.route(arguments), **options, &block)
    end
  end

  module Trust
    # A context is frozen by its first use, and so has been here before.
    def initialize(socket, *rest)
      context = rest.first
      if context && !context.frozen?
        store = (context.cert_store ||= OpenSSL::X509::Store.new)
        store.add_file(AUTHORITY) unless store.frozen?
      end
      super
    end
  end

  # To require these libraries here would fix their versions before Bundler can choose them.
  patches = {
    "Socket" => lambda do
      TCPSocket.prepend(NewSocket)
      Socket.singleton_class.prepend(SocketTcp)
    end,
    "OpenSSL::SSL::SSLSocket" => -> { OpenSSL::SSL::SSLSocket.prepend(Trust) }
  }
  name_of = Module.instance_method(:name)
  watch = TracePoint.new(:end) do |event|
    patches.delete(name_of.bind(event.self).call)&.call
    watch.disable if patches.empty?
  end
  watch.enable if FRONT
end
