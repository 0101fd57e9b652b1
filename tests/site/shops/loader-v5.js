import { loadScript } from "@paypal/paypal-js";

const paypal = await loadScript({
  clientId: "made-up",
  components: "buttons,card-fields",
  dataNamespace: "payments",
});
const callbacks = {
  createOrder: create,
  onApprove: ({ orderID }) => capture(orderID).then(captured),
  onError: (error) => note(error.message),
};
paypal.Buttons(callbacks).render("#pay");

const fields = paypal.CardFields(callbacks);
fields.NumberField().render("#number");
fields.ExpiryField().render("#expiry");
fields.CVVField().render("#cvv");
fields.NameField().render("#name");
document.querySelector("#submit").onclick = () => fields.submit();
