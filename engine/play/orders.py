from fcm_maps.play.routes import plan_order as plan_order
from fcm_maps.play.routes import rank_plans as rank_plans
